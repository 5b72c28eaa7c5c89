#include "codec/png/kernels/png_filter.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codec/png/kernels/png_filter.cpp"
#include <hwy/foreach_target.h>

#include "util/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

constexpr hn::Full128<std::uint8_t> d8_block;

// The neighbour nearest to left + above - corner. If the corner is well to one side of the other two, that is the one
// farther from it; this form of the rule has the shortest chain of steps from `left`.
template <class V>
HWY_INLINE V paeth(V left, V above, V corner) {
  const V pivot = hn::Sub(hn::Sub(hn::Add(corner, hn::Add(corner, corner)), above), left);
  const V low = hn::Min(left, above), high = hn::Max(left, above);
  return hn::IfThenElse(hn::Gt(pivot, low), hn::IfThenElse(hn::Gt(high, pivot), corner, low), high);
}

void pack_pixels(const std::uint8_t* pixels, int width, int channels, std::uint8_t* out) {
  HWY_ALIGN static constexpr ByteOrder gray{0, 4, 8, 12}, color{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
  const auto order = hn::Load(d8_block, (channels == 1 ? gray : color).data());
  for (std::ptrdiff_t x = 0; x < width; x += 4)
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(d8_block, pixels + 4 * x), order), d8_block, out + channels * x);
}

void filter_png_row(PngFilter filter, const std::uint8_t* row, const std::uint8_t* above, std::size_t bytes,
                    int pixel_bytes, std::uint8_t* out) {
  for (std::size_t at = 0; at < bytes; at += 4 * lanes) {
    Ints predicted = load_pixels(above + at, 0);
    if (filter == PngFilter::paeth) {
      const Ints left = load_pixels(row + at - pixel_bytes, 0), corner = load_pixels(above + at - pixel_bytes, 0);
      const Shorts even = paeth(even_bytes(left), even_bytes(predicted), even_bytes(corner));
      const Shorts odd = paeth(odd_bytes(left), odd_bytes(predicted), odd_bytes(corner));
      predicted = hn::BitCast(d32, hn::Or(even, hn::ShiftLeft<8>(odd)));
    }
    hn::StoreU(hn::Sub(hn::LoadU(d8, row + at), hn::BitCast(d8, predicted)), d8, out + at);
  }
}

// Each pixel depends on the one before, so a vector holds just its four channels, in 16 bits each.
void unfilter_png_row(PngFilter filter, const std::uint8_t* filtered, int channels, const std::uint8_t* above,
                      int width, std::uint8_t* out) {
  constexpr hn::Full64<std::int16_t> d;
  constexpr hn::Full64<std::uint8_t> d_bytes;
  constexpr hn::Rebind<std::uint8_t, decltype(d)> d_pixel;
  using Pixel = hn::Vec<decltype(d)>;
  HWY_ALIGN static constexpr std::array<ByteOrder, 4> spreads{{{0, 0x80, 0, 0x80, 0, 0x80, 0, 0x80},
                                                               {0, 0x80, 0, 0x80, 0, 0x80, 1, 0x80},
                                                               {0, 0x80, 1, 0x80, 2, 0x80, 1, 0x80},
                                                               {0, 0x80, 1, 0x80, 2, 0x80, 3, 0x80}}};
  const auto spread = hn::Load(d_bytes, spreads[channels - 1].data());
  const auto run = [&](auto predict) HWY_ATTR {
    Pixel left = hn::Zero(d), corner = left;
    for (std::ptrdiff_t x = 0; x < width; ++x) {
      const Pixel up = hn::PromoteTo(d, hn::LoadU(d_pixel, above + 4 * x));
      const auto residual = hn::TableLookupBytesOr0(hn::LoadU(d_bytes, filtered + channels * x), spread);
      left = hn::BitCast(d, hn::Add(residual, hn::BitCast(d_bytes, predict(left, up, corner))));
      corner = up;
      hn::StoreU(hn::DemoteTo(d_pixel, left), d_pixel, out + 4 * x);
    }
  };
  switch (filter) {
    case PngFilter::none: run([&](Pixel, Pixel, Pixel) HWY_ATTR { return hn::Zero(d); }); break;
    case PngFilter::sub: run([](Pixel left, Pixel, Pixel) HWY_ATTR { return left; }); break;
    case PngFilter::up: run([](Pixel, Pixel up, Pixel) HWY_ATTR { return up; }); break;
    case PngFilter::average:
      run([](Pixel left, Pixel up, Pixel) HWY_ATTR { return hn::ShiftRight<1>(hn::Add(left, up)); });
      break;
    case PngFilter::paeth:
      run([](Pixel left, Pixel up, Pixel corner) HWY_ATTR { return paeth(left, up, corner); });
      break;
  }
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(pack_pixels);
void pack_pixels(const std::uint8_t* pixels, int width, int channels, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(pack_pixels)(pixels, width, channels, out);
}

HWY_EXPORT(filter_png_row);
void filter_png_row(PngFilter filter, const std::uint8_t* row, const std::uint8_t* above, std::size_t bytes,
                    int pixel_bytes, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(filter_png_row)(filter, row, above, bytes, pixel_bytes, out);
}

HWY_EXPORT(unfilter_png_row);
void unfilter_png_row(PngFilter filter, const std::uint8_t* filtered, int channels, const std::uint8_t* above,
                      int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(unfilter_png_row)(filter, filtered, channels, above, width, out);
}

}  // namespace augmill::kernels
#endif
