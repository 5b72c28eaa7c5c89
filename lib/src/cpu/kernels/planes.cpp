#include "cpu/kernels/planes.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/planes.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/pixel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

constexpr hn::ScalableTag<double> d64;
constexpr std::ptrdiff_t double_lanes = hn::MaxLanes(d64);
static_assert(2 * lanes <= plane_slack);

// Two vectors at a time, so that one's additions need not wait for the other's.
template <class Number>
HWY_INLINE void add_rows_of(std::span<const WeightedRow<Number>> rows, int width, Number* out) {
  constexpr hn::ScalableTag<Number> d;
  constexpr std::ptrdiff_t step = hn::MaxLanes(d);
  for (std::ptrdiff_t x = 0; x < width; x += 2 * step) {
    auto left = hn::Zero(d), right = hn::Zero(d);
    for (const WeightedRow<Number>& row : rows) {
      const auto weight = hn::Set(d, row.weight);
      left = hn::Add(left, hn::Mul(weight, hn::LoadU(d, row.samples + x)));
      right = hn::Add(right, hn::Mul(weight, hn::LoadU(d, row.samples + x + step)));
    }
    hn::StoreU(left, d, out + x);
    hn::StoreU(right, d, out + x + step);
  }
}

void add_float_rows(std::span<const WeightedRow<float>> rows, int width, float* out) { add_rows_of(rows, width, out); }
void add_double_rows(std::span<const WeightedRow<double>> rows, int width, double* out) {
  add_rows_of(rows, width, out);
}

void resample_samples(const float* row, std::span<const std::int32_t> first, std::span<const float> weights, int width,
                      float* out) {
  const std::size_t taps = weights.size() / first.size();
  for (std::ptrdiff_t x = 0; x < width; x += lanes) {
    const Ints start = hn::LoadU(d32, &first[x]);
    Floats sum = hn::Zero(df);
    for (std::size_t tap = 0; tap < taps; ++tap) {
      const Floats weight = hn::LoadU(df, &weights[tap * first.size() + x]);
      const Floats term = hn::Mul(weight, hn::GatherIndex(df, row + tap, start));
      sum = hn::Add(sum, hn::IfThenZeroElse(hn::Eq(weight, hn::Zero(df)), term));
    }
    hn::StoreU(sum, df, out + x);
  }
}

void project_positions(const Homography& map, int row, int width, Positions& out) {
  const auto m = map.m;
  const bool divide = !map.is_affine() || m[8] != 1;
  double *xs = out.x.data(), *ys = out.y.data();
  auto column = hn::Iota(d64, 0);
  const auto dot = [&](std::size_t at) HWY_ATTR {
    return hn::Add(hn::Mul(hn::Set(d64, m[at]), column), hn::Set(d64, m[at + 1] * row + m[at + 2]));
  };
  for (std::ptrdiff_t x = 0; x < width; x += double_lanes, column = hn::Add(column, hn::Set(d64, double_lanes))) {
    hn::StoreU(divide ? hn::Div(dot(0), dot(6)) : dot(0), d64, xs + x);
    hn::StoreU(divide ? hn::Div(dot(3), dot(6)) : dot(3), d64, ys + x);
  }
}

// The pixel at or before a position on one axis, and how far it is to the next.
struct Split {
  Ints whole;
  Floats fraction;
};

HWY_INLINE Split split(const double* positions, Sampling sampling) {
  constexpr hn::Half<decltype(d32)> half_ints;
  constexpr hn::Half<decltype(df)> half_floats;
  const auto far = hn::Set(d64, 1 << 30);  // A point at infinity, or none at all, is there.
  auto low = hn::LoadU(d64, positions), high = hn::LoadU(d64, positions + double_lanes);
  low = hn::IfThenElse(hn::Lt(hn::Abs(low), far), low, hn::IfThenElse(hn::Lt(low, hn::Zero(d64)), hn::Neg(far), far));
  high =
      hn::IfThenElse(hn::Lt(hn::Abs(high), far), high, hn::IfThenElse(hn::Lt(high, hn::Zero(d64)), hn::Neg(far), far));
  if (sampling == Sampling::nearest) {
    low = hn::Round(low);
    high = hn::Round(high);
  }
  const auto low_floor = hn::Floor(low), high_floor = hn::Floor(high);
  return {hn::Combine(d32, hn::DemoteTo(half_ints, high_floor), hn::DemoteTo(half_ints, low_floor)),
          hn::Combine(df, hn::DemoteTo(half_floats, hn::Sub(high, high_floor)),
                      hn::DemoteTo(half_floats, hn::Sub(low, low_floor)))};
}

HWY_INLINE auto is_within(Ints index, int length) {
  return hn::And(hn::Gt(index, hn::Set(d32, -1)), hn::Lt(index, hn::Set(d32, length)));
}

// fill_index of each lane. One turn at the edge is vector code; only what lies further out is not.
HWY_INLINE Ints fold(Ints index, int length, FillMode mode) {
  const Ints last = hn::Set(d32, length - 1);
  if (mode == FillMode::constant) return hn::IfThenElse(is_within(index, length), index, hn::Set(d32, -1));
  if (mode == FillMode::nearest) return hn::Min(hn::Max(index, hn::Zero(d32)), last);

  const int edge = mode == FillMode::reflect ? 1 : 0;
  const bool wraps = mode == FillMode::wrap;
  const Ints before = wraps ? hn::Add(index, hn::Set(d32, length)) : hn::Sub(hn::Set(d32, -edge), index);
  const Ints after = wraps ? hn::Sub(index, hn::Set(d32, length)) : hn::Sub(hn::Set(d32, 2 * length - 2 + edge), index);
  const Ints once =
      hn::IfThenElse(hn::Lt(index, hn::Zero(d32)), before, hn::IfThenElse(hn::Gt(index, last), after, index));
  if (hn::AllTrue(d32, is_within(once, length))) return once;
  std::array<std::int32_t, lanes> each{};
  hn::StoreU(index, d32, each.data());
  for (std::int32_t& one : each) one = fill_index(one, length, mode);
  return hn::LoadU(d32, each.data());
}

HWY_INLINE Floats lerp(Floats from, Floats to, Floats fraction) {
  return hn::IfThenElse(hn::Eq(fraction, hn::Zero(df)), from, hn::Add(from, hn::Mul(fraction, hn::Sub(to, from))));
}

// Two neighbours in a row are one 64-bit load, which halves the cost of gathering.
HWY_INLINE Floats lerp_with_next(const float* source, Ints offset, Floats fraction) {
  constexpr hn::ScalableTag<std::int64_t> wide;
  constexpr hn::Half<decltype(d32)> half;
  const auto pairs_at = [&](auto offsets) HWY_ATTR {
    const auto bytes = hn::ShiftLeft<2>(hn::PromoteTo(wide, offsets));
    // NOLINTNEXTLINE(*-reinterpret-cast): a gather reads bytes, at any alignment.
    return hn::BitCast(df, hn::GatherOffset(wide, reinterpret_cast<const std::int64_t*>(source), bytes));
  };
  const Floats low = pairs_at(hn::LowerHalf(half, offset)), high = pairs_at(hn::UpperHalf(half, offset));
  return lerp(hn::ConcatEven(df, high, low), hn::ConcatOdd(df, high, low), fraction);
}

HWY_INLINE void sample_at_border(const PlaneSampler& sampler, const Split& x, const Split& y, std::ptrdiff_t at) {
  const auto [width, height] = sampler.size;
  const Ints one = hn::Set(d32, 1), zero = hn::Zero(d32);
  const Ints left = fold(x.whole, width, sampler.fill_mode), top = fold(y.whole, height, sampler.fill_mode);
  const Ints right = fold(hn::Add(x.whole, one), width, sampler.fill_mode);
  const Ints bottom = fold(hn::Add(y.whole, one), height, sampler.fill_mode);
  for (const WarpedPlane& plane : sampler.planes) {
    const auto corner = [&](Ints column, Ints row) HWY_ATTR {
      const auto outside = hn::Lt(hn::Or(column, row), zero);
      const Ints offset = hn::IfThenZeroElse(outside, hn::Add(hn::Mul(row, hn::Set(d32, sampler.stride)), column));
      return hn::IfThenElse(hn::RebindMask(df, outside), all(plane.fill), hn::GatherIndex(df, plane.source, offset));
    };
    hn::StoreU(lerp(lerp(corner(left, top), corner(right, top), x.fraction),
                    lerp(corner(left, bottom), corner(right, bottom), x.fraction), y.fraction),
               df, plane.out + at);
  }
}

void sample_planes(const PlaneSampler& sampler, const Positions& positions, int width) {
  for (std::ptrdiff_t at = 0; at < width; at += lanes) {
    const Split x = split(&positions.x[at], sampler.sampling), y = split(&positions.y[at], sampler.sampling);
    if (!hn::AllTrue(
            d32, hn::And(is_within(x.whole, sampler.size.width - 1), is_within(y.whole, sampler.size.height - 1)))) {
      sample_at_border(sampler, x, y, at);
      continue;
    }
    const Ints offset = hn::Add(hn::Mul(y.whole, hn::Set(d32, sampler.stride)), x.whole);
    for (const WarpedPlane& plane : sampler.planes)
      hn::StoreU(lerp(lerp_with_next(plane.source, offset, x.fraction),
                      lerp_with_next(plane.source + sampler.stride, offset, x.fraction), y.fraction),
                 df, plane.out + at);
  }
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(add_float_rows);
void add_rows(std::span<const WeightedRow<float>> rows, int width, float* out) {
  HWY_DYNAMIC_DISPATCH(add_float_rows)(rows, width, out);
}

HWY_EXPORT(add_double_rows);
void add_rows(std::span<const WeightedRow<double>> rows, int width, double* out) {
  HWY_DYNAMIC_DISPATCH(add_double_rows)(rows, width, out);
}

HWY_EXPORT(resample_samples);
void resample_samples(const float* row, std::span<const std::int32_t> first, std::span<const float> weights, int width,
                      float* out) {
  HWY_DYNAMIC_DISPATCH(resample_samples)(row, first, weights, width, out);
}

HWY_EXPORT(project_positions);
void project_positions(const Homography& map, int row, int width, Positions& out) {
  HWY_DYNAMIC_DISPATCH(project_positions)(map, row, width, out);
}

HWY_EXPORT(sample_planes);
void sample_planes(const PlaneSampler& sampler, const Positions& positions, int width) {
  HWY_DYNAMIC_DISPATCH(sample_planes)(sampler, positions, width);
}

}  // namespace augmill::kernels
#endif
