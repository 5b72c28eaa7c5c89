#include "cpu/kernels/separable.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/separable.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/pixel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

constexpr hn::Rebind<std::uint8_t, decltype(d16)> d8_narrow;

HWY_INLINE Shorts load_widened(const std::uint8_t* bytes) {
  return hn::ShiftLeft<7>(hn::PromoteTo(d16, hn::LoadU(d8_narrow, bytes)));
}

// Sums four vectors at a time, to spread the cost of fetching each weight.
template <class Load, class Store>
HWY_INLINE void weighted_sums(const std::int16_t* weights, std::size_t taps, int width, Load load, Store store) {
  for (std::ptrdiff_t at = 0; at < std::ptrdiff_t{4} * width; at += 4 * short_lanes) {
    Shorts a = hn::Zero(d16), b = a, c = a, d = a;
    for (std::size_t tap = 0; tap < taps; ++tap) {
      const Shorts weight = hn::Set(d16, weights[tap]);
      a = hn::Add(a, hn::MulFixedPoint15(load(tap, at), weight));
      b = hn::Add(b, hn::MulFixedPoint15(load(tap, at + short_lanes), weight));
      c = hn::Add(c, hn::MulFixedPoint15(load(tap, at + 2 * short_lanes), weight));
      d = hn::Add(d, hn::MulFixedPoint15(load(tap, at + 3 * short_lanes), weight));
    }
    store(a, at);
    store(b, at + short_lanes);
    store(c, at + 2 * short_lanes);
    store(d, at + 3 * short_lanes);
  }
}

// Two taps fill 128 bits, so each block of a vector makes a pixel of its own.
template <int FixedPairs>
HWY_INLINE void resample_pixels(const std::int16_t* row, std::span<const int> first, const std::int16_t* weights,
                                int any_pairs, std::uint8_t* out) {
  const int pairs = FixedPairs > 0 ? FixedPairs : any_pairs;
  for (std::size_t x = 0; x < first.size(); x += 2 * vector_blocks) {
    std::array<const std::int16_t*, vector_blocks> even{}, odd{};
    for (std::size_t i = 0; i < even.size(); ++i) {
      even[i] = row + std::ptrdiff_t{4} * first[x + 2 * i];
      odd[i] = row + std::ptrdiff_t{4} * first[x + 2 * i + 1];
    }
    const std::int16_t* pair_weights = weights + resample_weight_at(x, 0, pairs);
    Shorts a = hn::Set(d16, 8), b = a;  // The halves of each add up to the 16 that rounds.
#pragma GCC unroll 3
    for (std::ptrdiff_t pair = 0; pair < pairs; ++pair, pair_weights += 8 * resample_group) {
      a = hn::Add(a, hn::MulFixedPoint15(load_blocks(d16, even.data(), 8 * pair), hn::LoadU(d16, pair_weights)));
      b = hn::Add(b, hn::MulFixedPoint15(load_blocks(d16, odd.data(), 8 * pair),
                                         hn::LoadU(d16, pair_weights + 4 * resample_group)));
    }
    const auto halves_a = hn::BitCast(du64, a), halves_b = hn::BitCast(du64, b);
    const Shorts sums = hn::Add(hn::BitCast(d16, hn::InterleaveLower(du64, halves_a, halves_b)),
                                hn::BitCast(d16, hn::InterleaveUpper(du64, halves_a, halves_b)));
    hn::StoreU(hn::DemoteTo(d8_narrow, hn::ShiftRight<5>(sums)), d8_narrow, out + 4 * x);
  }
}

void blend_rows(std::span<const std::uint8_t* const> rows, const std::int16_t* weights, int width, std::int16_t* out) {
  weighted_sums(
      weights, rows.size(), width,
      [&](std::size_t tap, std::ptrdiff_t at) HWY_ATTR { return load_widened(rows[tap] + at); },
      [&](Shorts sum, std::ptrdiff_t at) HWY_ATTR { hn::StoreU(sum, d16, out + at); });
}

void filter_row(const std::int16_t* row, std::span<const std::int16_t> weights, int width, std::uint8_t* out) {
  weighted_sums(
      weights.data(), weights.size(), width,
      [&](std::size_t tap, std::ptrdiff_t at) HWY_ATTR { return hn::LoadU(d16, row + 4 * tap + at); },
      [&](Shorts sum, std::ptrdiff_t at) HWY_ATTR {
        hn::StoreU(hn::DemoteTo(d8_narrow, hn::MulFixedPoint15(sum, hn::Set(d16, 256))), d8_narrow, out + at);
      });
}

void resample_row(const std::int16_t* row, std::span<const int> first, const std::int16_t* weights, int pairs,
                  std::uint8_t* out) {
  switch (pairs) {
    case 1: resample_pixels<1>(row, first, weights, pairs, out); break;
    case 2: resample_pixels<2>(row, first, weights, pairs, out); break;
    case 3: resample_pixels<3>(row, first, weights, pairs, out); break;
    default: resample_pixels<0>(row, first, weights, pairs, out); break;
  }
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(blend_rows);
void blend_rows(std::span<const std::uint8_t* const> rows, const std::int16_t* weights, int width, std::int16_t* out) {
  HWY_DYNAMIC_DISPATCH(blend_rows)(rows, weights, width, out);
}

HWY_EXPORT(filter_row);
void filter_row(const std::int16_t* row, std::span<const std::int16_t> weights, int width, std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(filter_row)(row, weights, width, out);
}

HWY_EXPORT(resample_row);
void resample_row(const std::int16_t* row, std::span<const int> first, const std::int16_t* weights, int pairs,
                  std::uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(resample_row)(row, first, weights, pairs, out);
}

}  // namespace augmill::kernels
#endif
