#include "image/kernels/tensor.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/kernels/tensor.cpp"
#include <hwy/foreach_target.h>

#include "util/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

// `load(pixels, red, green, blue)` converts one vector of pixels.
template <class D, class Load>
HWY_INLINE void write_elements(D d, ImageView image, bool interleaved, hn::TFromD<D>* out, const Load& load) {
  using Element = hn::TFromD<D>;
  constexpr std::ptrdiff_t count = hn::MaxLanes(D{});
  const std::ptrdiff_t width = image.pixels.size.width, plane = image.pixels.size.area();
  const bool is_rgb = image.channels == 3;
  const int planes = is_rgb && !interleaved ? 3 : 1, pixel_step = image.channels / planes;
  const auto convert = [&](const std::uint8_t* pixels, Element* to, std::ptrdiff_t plane_step) HWY_ATTR {
    hn::Vec<D> red, green, blue;
    load(pixels, red, green, blue);
    if (pixel_step == 3) {
      hn::StoreInterleaved3(red, green, blue, d, to);
      return;
    }
    hn::StoreU(red, d, to);
    if (!is_rgb) return;
    hn::StoreU(green, d, to + plane_step);
    hn::StoreU(blue, d, to + 2 * plane_step);
  };

  for (int y = 0; y < image.pixels.size.height; ++y, out += width * pixel_step) {
    const std::uint8_t* const row = image.pixels.row(y);
    std::ptrdiff_t x = 0;
    for (; x + count <= width; x += count) convert(row + 4 * x, out + x * pixel_step, plane);
    if (x == width) continue;
    std::array<Element, 3 * count> tail;
    convert(row + 4 * x, tail.data(), count);
    for (int index = 0; index < planes; ++index)
      std::copy_n(&tail[index * count], (width - x) * pixel_step, out + index * plane + x * pixel_step);
  }
}

void write_bytes(ImageView image, bool interleaved, std::uint8_t* out) {
  constexpr hn::CappedTag<std::uint8_t, PixelBuffer::slack / 4> d;
  using Samples = hn::Vec<decltype(d)>;
  write_elements(d, image, interleaved, out,
                 [&](const std::uint8_t* pixels, Samples& red, Samples& green, Samples& blue) HWY_ATTR {
                   Samples unused;
                   hn::LoadInterleaved4(d, pixels, red, green, blue, unused);
                 });
}

HWY_INLINE Floats normalize(Ints low_bytes, Normalization by) {
  const Floats sample = hn::ConvertTo(df, hn::And(low_bytes, hn::Set(d32, 0xff)));
  // The first 24 bits of 1 / 255 multiply exactly, so this sum equals the slower division for every byte.
  const Floats fraction =
      hn::Add(hn::Mul(sample, hn::Set(df, 0x010101p-24F)), hn::Mul(sample, hn::Set(df, 0x1p-24F / 255)));
  return hn::Div(hn::Sub(fraction, hn::Set(df, by.mean)), hn::Set(df, by.deviation));
}

void write_floats(ImageView image, bool interleaved, const std::array<Normalization, 3>& by, float* out) {
  write_elements(df, image, interleaved, out,
                 [by](const std::uint8_t* pixels, Floats& red, Floats& green, Floats& blue) HWY_ATTR {
                   const Ints packed = load_pixels(pixels, 0);
                   red = normalize(packed, by[0]);
                   green = normalize(hn::ShiftRight<8>(packed), by[1]);
                   blue = normalize(hn::ShiftRight<16>(packed), by[2]);
                 });
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(write_bytes);
void write_bytes(ImageView image, bool interleaved, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(write_bytes)(image, interleaved, out);
}

HWY_EXPORT(write_floats);
void write_floats(ImageView image, bool interleaved, const std::array<Normalization, 3>& by, float* out) {
  HWY_DYNAMIC_DISPATCH(write_floats)(image, interleaved, by, out);
}

}  // namespace augmill::kernels
#endif
