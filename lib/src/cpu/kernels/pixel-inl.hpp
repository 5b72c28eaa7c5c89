// Pixels as floats. Highway includes this once for each target, so the guard toggles.
#if defined(AUGMILL_PIXEL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef AUGMILL_PIXEL_INL
#undef AUGMILL_PIXEL_INL
#else
#define AUGMILL_PIXEL_INL
#endif

#include "util/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {

struct Rgb {
  Floats r, g, b;
};

HWY_INLINE Floats all(float value) { return hn::Set(df, value); }
HWY_INLINE Floats clamp(Floats value, float low, float high) { return hn::Min(hn::Max(value, all(low)), all(high)); }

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

}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
