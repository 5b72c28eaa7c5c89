#include "cpu/kernels/color.hpp"

#include <array>
#include <cmath>

#include "image/pixels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/color.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/pixel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

// An HsvShift in the kernel's units: hue in sixths of a turn, from 1 to 7, and value in levels.
struct HsvFactors {
  float hue, saturation, saturation_shift, value, value_shift;
};

// A colour as its hue in sixths of a turn, its highest intensity, and the depth from there to its lowest.
struct Hexcone {
  Floats hue, top, depth;
};

HWY_INLINE Hexcone shifted(Ints pixels, const HsvFactors& by) {
  const auto [r, g, b] = unpack(pixels);
  const Floats value = hn::Max(r, hn::Max(g, b)), chroma = hn::Sub(value, hn::Min(r, hn::Min(g, b)));
  // One division serves both the hue, which is over the chroma, and the saturation, which is over the value.
  const Floats reciprocal = hn::Div(all(1), hn::Max(hn::Mul(chroma, value), all(1)));

  const auto is_red = hn::Eq(value, r), is_green = hn::Eq(value, g);
  const Floats lean = hn::IfThenElse(is_red, hn::Sub(g, b), hn::IfThenElse(is_green, hn::Sub(b, r), hn::Sub(r, g)));
  const Floats sector = hn::IfThenElse(is_red, all(by.hue), hn::IfThenElse(is_green, all(by.hue + 2), all(by.hue + 4)));
  Floats hue = hn::Add(sector, hn::Mul(hn::Mul(lean, value), reciprocal));
  hue = hn::Sub(hue, hn::IfThenElseZero(hn::Ge(hue, all(6)), all(6)));

  const Floats saturation = hn::Add(hn::Mul(hn::Mul(hn::Mul(chroma, chroma), all(by.saturation)), reciprocal),
                                    hn::IfThenElseZero(hn::Gt(chroma, all(0)), all(by.saturation_shift)));
  const Floats top = clamp(hn::Add(hn::Mul(value, all(by.value)), all(by.value_shift)), 0, 255);
  return {hue, top, hn::Mul(top, clamp(saturation, 0, 1))};
}

HWY_INLINE Ints to_rgb(const Hexcone& color) {
  const Floats hue = color.hue;
  // A channel is at the top within a sixth of its own hue, and sinks by the whole depth over the next sixth.
  const auto sunk = [&](Floats fraction)
                        HWY_ATTR { return hn::Sub(color.top, hn::Mul(color.depth, clamp(fraction, 0, 1))); };
  return pack({sunk(hn::Sub(all(2), hn::AbsDiff(hue, all(3)))), sunk(hn::Sub(hn::AbsDiff(hue, all(2)), all(1))),
               sunk(hn::Sub(hn::AbsDiff(hue, all(4)), all(1)))});
}

void shift_hsv(const HsvShift& shift, const std::uint8_t* in, int width, std::uint8_t* out) {
  const double sixths = shift.hue_degrees / 60;
  const HsvFactors by{static_cast<float>(sixths - 6 * std::floor((sixths - 1) / 6)),
                      static_cast<float>(shift.saturation), static_cast<float>(shift.saturation_shift),
                      static_cast<float>(shift.value), static_cast<float>(255 * shift.value_shift)};
  constexpr std::ptrdiff_t vectors = PixelBuffer::slack / 4 / lanes;
  for (std::ptrdiff_t x = 0; x < width; x += vectors * lanes) {
    // Letterboxes and warps leave long runs of one colour, for which one vector is enough.
    const Ints first = load_pixels(in, x);
    Ints differences = hn::Zero(d32);
    for (std::ptrdiff_t i = 1; i < vectors; ++i)
      differences = hn::Or(differences, hn::Xor(first, load_pixels(in, x + i * lanes)));
    if (hn::AllTrue(d32, hn::Eq(differences, hn::Zero(d32)))) {
      const Ints same = to_rgb(shifted(first, by));
      for (std::ptrdiff_t i = 0; i < vectors; ++i) store_pixels(same, out, x + i * lanes);
      continue;
    }
    // In two loops, because one would be a chain of dependent steps too long for the processor to overlap.
    // NOLINTNEXTLINE(*-avoid-c-arrays): an implicit constructor is not compiled for the target, which NEON requires.
    Floats hues[vectors], tops[vectors], depths[vectors];
    for (std::ptrdiff_t i = 0; i < vectors; ++i) {
      const Hexcone color = shifted(load_pixels(in, x + i * lanes), by);
      hues[i] = color.hue;
      tops[i] = color.top;
      depths[i] = color.depth;
    }
    for (std::ptrdiff_t i = 0; i < vectors; ++i)
      store_pixels(to_rgb({hues[i], tops[i], depths[i]}), out, x + i * lanes);
  }
}

void mix_channels(const ChannelMix& mix, const std::uint8_t* in, int width, std::uint8_t* out) {
  const auto row = [&](std::size_t i) HWY_ATTR {
    const auto& [r, g, b] = mix.rows[i];
    return Rgb{all(static_cast<float>(r)), all(static_cast<float>(g)), all(static_cast<float>(b))};
  };
  const Rgb red = row(0), green = row(1), blue = row(2);
  for (std::ptrdiff_t x = 0; x < width; x += lanes) {
    const Rgb color = unpack(load_pixels(in, x));
    const auto dot = [&](const Rgb& weights) HWY_ATTR {
      return hn::Add(hn::Add(hn::Mul(color.r, weights.r), hn::Mul(color.g, weights.g)), hn::Mul(color.b, weights.b));
    };
    store_pixels(clip_and_pack({dot(red), dot(green), dot(blue)}), out, x);
  }
}

void convolve_row(const std::vector<TapGroup>& groups, const std::uint8_t* in, int width, std::uint8_t* out) {
  for (std::ptrdiff_t x = 0; x < width; x += lanes) {
    Rgb sum{all(0), all(0), all(0)};
    for (const TapGroup& group : groups) {
      Shorts red_blue = hn::Zero(d16), green = red_blue;
      for (const std::ptrdiff_t offset : group.offsets) {
        const Ints pixels = load_pixels(in + offset, x);
        red_blue = hn::Add(red_blue, even_bytes(pixels));
        green = hn::Add(green, odd_bytes(pixels));
      }
      const auto plus = [&](Floats total, Ints part) HWY_ATTR {
        return hn::Add(total, hn::Mul(hn::ConvertTo(df, hn::And(part, hn::Set(d32, 0xffff))), all(group.weight)));
      };
      sum = {plus(sum.r, hn::BitCast(d32, red_blue)), plus(sum.g, hn::BitCast(d32, green)),
             plus(sum.b, hn::ShiftRight<16>(hn::BitCast(d32, red_blue)))};
    }
    store_pixels(clip_and_pack(sum), out, x);
  }
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(shift_hsv);
void shift_hsv(const HsvShift& shift, const std::uint8_t* in, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(shift_hsv)(shift, in, width, out);
}

HWY_EXPORT(mix_channels);
void mix_channels(const ChannelMix& mix, const std::uint8_t* in, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(mix_channels)(mix, in, width, out);
}

HWY_EXPORT(convolve_row);
void convolve_row(const std::vector<TapGroup>& groups, const std::uint8_t* in, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(convolve_row)(groups, in, width, out);
}

}  // namespace augmill::kernels
#endif
