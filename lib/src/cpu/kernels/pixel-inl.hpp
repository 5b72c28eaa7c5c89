// Helpers that the kernels share. Highway includes this once for each target, so the guard toggles.
#if defined(AUGMILL_PIXEL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef AUGMILL_PIXEL_INL
#undef AUGMILL_PIXEL_INL
#else
#define AUGMILL_PIXEL_INL
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A vector has as many floats as RGBX pixels.
inline constexpr hn::ScalableTag<float> df;
inline constexpr hn::ScalableTag<std::int32_t> d32;
inline constexpr hn::ScalableTag<std::int16_t> d16;
inline constexpr hn::ScalableTag<std::uint16_t> du16;
inline constexpr hn::ScalableTag<std::uint8_t> d8;
using Floats = hn::Vec<decltype(df)>;
using Ints = hn::Vec<decltype(d32)>;
using Shorts = hn::Vec<decltype(d16)>;
inline constexpr std::ptrdiff_t lanes = hn::MaxLanes(df);

struct Rgb {
  Floats r, g, b;
};

HWY_INLINE Floats all(float value) { return hn::Set(df, value); }
HWY_INLINE Floats clamp(Floats value, float low, float high) { return hn::Min(hn::Max(value, all(low)), all(high)); }

HWY_INLINE Ints load_pixels(const std::uint8_t* row, std::ptrdiff_t x) {
  return hn::BitCast(d32, hn::LoadU(d8, row + 4 * x));
}

HWY_INLINE void store_pixels(Ints pixels, std::uint8_t* row, std::ptrdiff_t x) {
  hn::StoreU(hn::BitCast(d8, pixels), d8, row + 4 * x);
}

HWY_INLINE Rgb unpack(Ints pixels) {
  const Ints byte = hn::Set(d32, 0xff);
  return {hn::ConvertTo(df, hn::And(pixels, byte)), hn::ConvertTo(df, hn::And(hn::ShiftRight<8>(pixels), byte)),
          hn::ConvertTo(df, hn::And(hn::ShiftRight<16>(pixels), byte))};
}

// Rounds a value that is not negative, half to even. Adding 2^23 leaves the whole number in the low bits, in one step
// on every target.
HWY_INLINE Ints rounded_bits(Floats value) { return hn::BitCast(d32, hn::Add(value, all(0x1p23F))); }

// The channels must round to 0..255.
HWY_INLINE Ints pack(const Rgb& color) {
  return hn::Or3(rounded_bits(color.r), hn::ShiftLeft<8>(rounded_bits(color.g)),
                 hn::ShiftLeft<16>(rounded_bits(color.b)));
}

HWY_INLINE Ints clip_and_pack(const Rgb& color) {
  return pack({clamp(color.r, 0, 255), clamp(color.g, 0, 255), clamp(color.b, 0, 255)});
}

// Red and blue, or green and X, each in 16 bits.
HWY_INLINE Shorts even_bytes(Ints pixels) { return hn::And(hn::BitCast(d16, pixels), hn::Set(d16, 0xff)); }
HWY_INLINE Shorts odd_bytes(Ints pixels) { return hn::BitCast(d16, hn::ShiftRight<8>(hn::BitCast(du16, pixels))); }

}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
