#include "cpu/kernels/intensity.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/intensity.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/pixel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

constexpr hn::ScalableTag<std::int8_t> di8;
using Intensities = Octets;

// A shuffle looks up the low four bits of each intensity in 16 entries, and each higher bit picks one of two such
// results.
template <int Entries>
HWY_INLINE Intensities entry_for(Intensities intensities, const std::uint8_t* table) {
  if constexpr (Entries == 16) {
    return hn::TableLookupBytes(hn::LoadDup128(d8, table), hn::And(intensities, hn::Set(d8, 15)));
  } else {
    return hn::IfThenElse(hn::TestBit(intensities, hn::Set(d8, Entries / 2)),
                          entry_for<Entries / 2>(intensities, table + Entries / 2),
                          entry_for<Entries / 2>(intensities, table));
  }
}

void look_up(const Lookup::Table& table, const std::uint8_t* in, int width, std::uint8_t* out) {
  HWY_ALIGN const Lookup::Table aligned = table;
  for (std::ptrdiff_t x = 0; x < width; x += lanes)
    hn::StoreU(entry_for<256>(hn::LoadU(d8, in + 4 * x), aligned.data()), d8, out + 4 * x);
}

void mask_bytes(std::uint8_t keep, std::uint8_t flip, const std::uint8_t* in, int width, std::uint8_t* out) {
  for (std::ptrdiff_t x = 0; x < width; x += lanes)
    hn::StoreU(hn::Xor(hn::And(hn::LoadU(d8, in + 4 * x), hn::Set(d8, keep)), hn::Set(d8, flip)), d8, out + 4 * x);
}

// Finds the median bit by bit, from the top: a bit stays set unless most of the square lies below the guess.
void median_row(const std::uint8_t* in, std::ptrdiff_t stride, int side, int width, std::uint8_t* out) {
  // Only signed bytes compare in one step.
  const auto to_signed = [](Intensities intensities)
                             HWY_ATTR { return hn::BitCast(di8, hn::Xor(intensities, hn::Set(d8, 128))); };
  const auto half = to_signed(hn::Set(d8, static_cast<std::uint8_t>(side * side / 2)));
  // NOLINTNEXTLINE(*-avoid-c-arrays): std::array's constructor is not compiled for the target, which NEON requires.
  hn::Vec<decltype(di8)> square[largest_median * largest_median];
  for (std::ptrdiff_t x = 0; x < width; x += lanes) {
    std::size_t count = 0;
    for (int dy = 0; dy < side; ++dy)
      for (int dx = 0; dx < side; ++dx) square[count++] = to_signed(hn::LoadU(d8, in + dy * stride + 4 * (x + dx)));
    Intensities median = hn::Zero(d8);
    for (std::uint8_t bit = 128; bit != 0; bit /= 2) {
      const Intensities guess = hn::Or(median, hn::Set(d8, bit));
      auto below = to_signed(hn::Zero(d8));
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i)
        below = hn::Sub(below, hn::VecFromMask(di8, hn::Gt(to_signed(guess), square[i])));
      median = hn::IfThenElse(hn::RebindMask(d8, hn::Gt(below, half)), median, guess);
    }
    hn::StoreU(median, d8, out + 4 * x);
  }
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(look_up);
void look_up(const Lookup::Table& table, const std::uint8_t* in, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(look_up)(table, in, width, out);
}

HWY_EXPORT(mask_bytes);
void mask_bytes(std::uint8_t keep, std::uint8_t flip, const std::uint8_t* in, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(mask_bytes)(keep, flip, in, width, out);
}

HWY_EXPORT(median_row);
void median_row(const std::uint8_t* in, std::ptrdiff_t stride, int side, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(median_row)(in, stride, side, width, out);
}

}  // namespace augmill::kernels
#endif
