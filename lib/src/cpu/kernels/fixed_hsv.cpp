#include "cpu/kernels/fixed_hsv.hpp"

#include <cmath>

#include "image/pixels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/fixed_hsv.cpp"
#include <hwy/foreach_target.h>

#include "util/simd-inl.hpp"

// Intensities have 4 bits of fraction. Hue is kept multiplied by the chroma, so that finding it needs no division. Each
// channel then sinks below the top by some part of the chroma, times a gain that is the same for all three.

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

// With 13 bits of fraction, and under 4. IEEE division rounds alike on every target.
HWY_INLINE Shorts ratio(Shorts above, Shorts below) {
  const auto divide = [](Ints a, Ints b) HWY_ATTR {
    // Adding 2^10 leaves the fixed-point number in the low bits.
    return hn::BitCast(d32, hn::Add(hn::Div(hn::ConvertTo(df, a), hn::ConvertTo(df, b)), hn::Set(df, 1024)));
  };
  const auto even = [](Shorts values) HWY_ATTR { return hn::And(hn::BitCast(d32, values), hn::Set(d32, 0xffff)); };
  const auto odd = [](Shorts values) HWY_ATTR { return hn::ShiftRight<16>(hn::BitCast(d32, values)); };
  return hn::OddEven(hn::BitCast(d16, hn::ShiftLeft<16>(divide(odd(above), odd(below)))),
                     hn::BitCast(d16, divide(even(above), even(below))));
}

struct Hexcone {
  Shorts hue, chroma, top, gain;
};

HWY_INLINE Hexcone to_shifted_hexcone(Ints first, Ints second, const FixedHsv& by) {
  const Shorts red_green = hn::OddEven(hn::BitCast(d16, hn::ShiftLeft<16>(second)), hn::BitCast(d16, first));
  const Shorts blue_x = hn::OddEven(hn::BitCast(d16, second), hn::BitCast(d16, hn::ShiftRight<16>(first)));
  const auto scaled = [](Shorts pairs, int low, int high) HWY_ATTR {
    return dot_byte_pairs(hn::BitCast(d32, pairs), hn::BitCast(d32, hn::Set(d16, low | high << 8)));
  };
  const Shorts r = scaled(red_green, 16, 0), g = scaled(red_green, 0, 16), b = scaled(blue_x, 16, 0);
  const Shorts value = hn::Max(r, hn::Max(g, b)), chroma = hn::Sub(value, hn::Min(r, hn::Min(g, b)));

  const Shorts twice = hn::Add(chroma, chroma), four_times = hn::Add(twice, twice);
  const Shorts hue = hn::IfThenElse(
      hn::Eq(value, r), hn::Sub(g, b),
      hn::IfThenElse(hn::Eq(value, g), hn::Add(hn::Sub(b, r), twice), hn::Add(hn::Sub(r, g), four_times)));
  const UnsignedShorts turned = hn::Add(
      hn::BitCast(du16, hue), hn::MulHigh(hn::BitCast(du16, hn::Add(four_times, four_times)), hn::Set(du16, by.hue)));
  // Under a whole turn, the difference wraps round and is the larger.
  const UnsignedShorts wrapped = hn::Min(turned, hn::Sub(turned, hn::BitCast(du16, hn::Add(twice, four_times))));

  const Shorts top =
      hn::Min(hn::MulFixedPoint15(hn::ShiftLeft<2>(value), hn::Set(d16, by.value)), hn::Set(d16, 16 * 255));
  // The chroma that would be fully saturated after the shift; any more is clipped.
  const Shorts full = hn::MulFixedPoint15(hn::ShiftLeft<3>(value), hn::Set(d16, by.desaturation));
  return {hn::BitCast(d16, wrapped), chroma, top, ratio(top, hn::Max(hn::Max(chroma, full), hn::Set(d16, 1)))};
}

struct TwoVectors {
  Ints first, second;
};

HWY_INLINE TwoVectors to_pixels(const Hexcone& color) {
  const Shorts chroma = color.chroma, twice = hn::Add(chroma, chroma),
               rounded_top = hn::Add(color.top, hn::Set(d16, 8));
  const auto excess = [](Shorts a, Shorts b) HWY_ATTR {
    return hn::BitCast(d16, hn::SaturatedSub(hn::BitCast(du16, a), hn::BitCast(du16, b)));
  };
  // A channel is at the top within a sixth of its own hue, and sinks all the way over the next sixth.
  const auto sunk = [&](Shorts part) HWY_ATTR {
    return hn::ShiftRight<4>(
        hn::Sub(rounded_top, hn::MulFixedPoint15(hn::ShiftLeft<2>(hn::Min(part, chroma)), color.gain)));
  };
  const Shorts from_green = hn::Sub(color.hue, twice);
  const Shorts r = sunk(excess(twice, hn::Abs(hn::Sub(from_green, chroma))));
  const Shorts g = sunk(excess(hn::Abs(from_green), chroma));
  const Shorts b = sunk(excess(hn::Abs(hn::Sub(from_green, twice)), chroma));
  const Shorts red_green = hn::Or(r, hn::ShiftLeft<8>(g));
  return {hn::BitCast(d32, hn::OddEven(hn::BitCast(d16, hn::ShiftLeft<16>(hn::BitCast(d32, b))), red_green)),
          hn::BitCast(d32, hn::OddEven(b, hn::BitCast(d16, hn::ShiftRight<16>(hn::BitCast(d32, red_green)))))};
}

void shift_hsv_fixed(const FixedHsv& shift, const std::uint8_t* in, int width, std::uint8_t* out) {
  const FixedHsv by = shift;  // A copy cannot alias the output, so it stays in registers.
  constexpr std::ptrdiff_t span = PixelBuffer::slack / 4;
  // Letterboxes and warps leave long runs of one colour, which is shifted once. Black stays black.
  Ints flat = hn::Zero(d32), flat_shifted = flat;
  for (std::ptrdiff_t x = 0; x < width; x += span) {
    const Ints first = load_pixels(in, x);
    Ints differences = hn::Zero(d32);
    for (std::ptrdiff_t i = lanes; i < span; i += lanes)
      differences = hn::Or(differences, hn::Xor(first, load_pixels(in, x + i)));
    if (hn::AllTrue(d32, hn::Eq(differences, hn::Zero(d32)))) {
      if (!hn::AllTrue(d32, hn::Eq(first, flat))) flat_shifted = to_pixels(to_shifted_hexcone(first, first, by)).first;
      flat = first;
      for (std::ptrdiff_t i = 0; i < span; i += lanes) store_pixels(flat_shifted, out, x + i);
      continue;
    }
    for (std::ptrdiff_t at = x; at < x + span; at += short_lanes) {
      const TwoVectors pixels = to_pixels(to_shifted_hexcone(load_pixels(in, at), load_pixels(in, at + lanes), by));
      store_pixels(pixels.first, out, at);
      store_pixels(pixels.second, out, at + lanes);
    }
  }
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

std::optional<FixedHsv> FixedHsv::of(const HsvShift& shift) {
  // With the rounding of a dark pixel's top and chroma, the gain must stay under 4.
  const bool moderate = shift.saturation > 0.13 && shift.value < 3.9 && (shift.value + 0.04) * shift.saturation < 3.4 &&
                        shift.saturation < 3.9;
  if (shift.saturation_shift != 0 || shift.value_shift != 0 || !moderate) return {};
  const double sixths = shift.hue_degrees / 60;
  return FixedHsv{static_cast<std::uint16_t>(std::lround(8192 * (sixths - 6 * std::floor((sixths - 1) / 6)))),
                  static_cast<std::int16_t>(std::lround(8192 * shift.value)),
                  static_cast<std::int16_t>(std::lround(4096 / shift.saturation))};
}

HWY_EXPORT(shift_hsv_fixed);
void shift_hsv_fixed(const FixedHsv& shift, const std::uint8_t* in, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(shift_hsv_fixed)(shift, in, width, out);
}

}  // namespace augmill::kernels
#endif
