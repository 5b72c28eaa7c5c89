#include "cpu/kernels/overlay.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/overlay.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/pixel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats towards(Floats from, Floats to, Floats fraction) {
  return hn::Add(from, hn::Mul(fraction, hn::Sub(to, from)));
}

void overlay_row(const OverlayRow& row, const std::uint8_t* in, int width, std::uint8_t* out) {
  const float *above = row.above, *below = row.below;
  const Floats onward = all(row.onward), red = all(row.color[0]), green = all(row.color[1]), blue = all(row.color[2]);
  for (std::ptrdiff_t x = 0; x < width; x += lanes) {
    const Floats opacity = towards(hn::LoadU(df, above + x), hn::LoadU(df, below + x), onward);
    const Rgb pixel = unpack(load_pixels(in, x));
    store_pixels(clip_and_pack({towards(pixel.r, red, opacity), towards(pixel.g, green, opacity),
                                towards(pixel.b, blue, opacity)}),
                 out, x);
  }
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(overlay_row);
void overlay_row(const OverlayRow& row, const std::uint8_t* in, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(overlay_row)(row, in, width, out);
}

}  // namespace augmill::kernels
#endif
