#include "cpu/kernels/coordinates.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/coordinates.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/pixel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace augmill::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats narrowed(double value) { return all(static_cast<float>(value)); }

HWY_INLINE Floats counting_from(std::ptrdiff_t first) {
  return hn::Add(lane_numbers(df), all(static_cast<float>(first)));
}

void project_row(const Homography& map, int row, int width, Coordinates& out) {
  const auto m = map.m;
  const bool divide = !map.is_affine() || m[8] != 1;
  const Floats x_step = narrowed(m[0]), y_step = narrowed(m[3]), k_step = narrowed(m[6]);
  float *xs = out.x.data(), *ys = out.y.data();
  for (int start = 0; start < width; start += span_pixels) {
    // Each span starts afresh from double, so that rounding does not grow along the row.
    const Floats x0 = narrowed(m[0] * start + (m[1] * row + m[2])), y0 = narrowed(m[3] * start + (m[4] * row + m[5]));
    const Floats k0 = narrowed(m[6] * start + (m[7] * row + m[8])), last = narrowed(width - 1 - start);
    Floats counter = lane_numbers(df);
    for (std::ptrdiff_t at = start; at < start + span_pixels; at += lanes) {
      const Floats offset = hn::Min(counter, last);  // The horizon may lie just past the row.
      Floats x = hn::Add(x0, hn::Mul(x_step, offset)), y = hn::Add(y0, hn::Mul(y_step, offset));
      if (divide) {
        const Floats k = hn::Add(k0, hn::Mul(k_step, offset));
        x = hn::Div(x, k);
        y = hn::Div(y, k);
      }
      hn::StoreU(x, df, xs + at);
      hn::StoreU(y, df, ys + at);
      counter = hn::Add(counter, all(lanes));
    }
  }
}

void lens_row(const LensMap& lens, int row, int width, Coordinates& out) {
  const double down = row + 0.5 - lens.centre.y, v = down / lens.focal.y;
  const Floats centre = narrowed(lens.centre.x - 0.5), per_focal = narrowed(1 / lens.focal.x), v2 = narrowed(v * v);
  const Floats k1 = narrowed(lens.k1), k2 = narrowed(lens.k2), y = narrowed(row), dy = narrowed(down);
  for (std::ptrdiff_t at = 0; at < width; at += lanes) {
    const Floats x = hn::Min(counting_from(at), narrowed(width - 1)), dx = hn::Sub(x, centre),
                 u = hn::Mul(dx, per_focal);
    const Floats r2 = hn::Add(hn::Mul(u, u), v2), stretch = hn::Mul(r2, hn::Add(k1, hn::Mul(k2, r2)));
    hn::StoreU(hn::Add(x, hn::Mul(dx, stretch)), df, &out.x[at]);
    hn::StoreU(hn::Add(y, hn::Mul(dy, stretch)), df, &out.y[at]);
  }
}

HWY_INLINE Floats dot4(const std::array<const float*, 4>& rows, std::ptrdiff_t at, const float* factors) {
  const auto term = [&](std::size_t i) HWY_ATTR { return hn::Mul(hn::LoadU(df, rows[i] + at), all(factors[i])); };
  return hn::Add(hn::Add(term(0), term(1)), hn::Add(term(2), term(3)));
}

void spread_nodes(const SplineColumns& columns, const float* nodes, float* out) {
  const auto& [starts, w] = columns;
  const std::array weights{w[0].data(), w[1].data(), w[2].data(), w[3].data()};
  // A cell's last vector spills into the next cell, which then overwrites it.
  for (std::size_t cell = 0; cell + 1 < starts.size(); ++cell)
    for (std::ptrdiff_t at = starts[cell]; at < starts[cell + 1]; at += lanes)
      hn::StoreU(dot4(weights, at, nodes + cell), df, out + at);
}

void displace_row(const std::array<const Coordinates*, 4>& shifts, const std::array<float, 4>& weights, int row,
                  int width, Coordinates& out) {
  const auto [a, b, c, d] = shifts;
  const std::array dx{a->x.data(), b->x.data(), c->x.data(), d->x.data()};
  const std::array dy{a->y.data(), b->y.data(), c->y.data(), d->y.data()};
  const std::array factors = weights;  // A copy cannot alias the output, so it stays in registers.
  float *xs = out.x.data(), *ys = out.y.data();
  Floats x = lane_numbers(df);
  for (std::ptrdiff_t at = 0; at < width; at += lanes, x = hn::Add(x, all(lanes))) {
    hn::StoreU(hn::Add(x, dot4(dx, at, factors.data())), df, xs + at);
    hn::StoreU(hn::Add(narrowed(row), dot4(dy, at, factors.data())), df, ys + at);
  }
}

}  // namespace
}  // namespace augmill::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace augmill::kernels {

HWY_EXPORT(project_row);
void project_row(const Homography& map, int row, int width, Coordinates& out) {
  HWY_DYNAMIC_DISPATCH(project_row)(map, row, width, out);
}

HWY_EXPORT(lens_row);
void lens_row(const LensMap& lens, int row, int width, Coordinates& out) {
  HWY_DYNAMIC_DISPATCH(lens_row)(lens, row, width, out);
}

HWY_EXPORT(spread_nodes);
void spread_nodes(const SplineColumns& columns, const float* nodes, float* out) {
  HWY_DYNAMIC_DISPATCH(spread_nodes)(columns, nodes, out);
}

HWY_EXPORT(displace_row);
void displace_row(const std::array<const Coordinates*, 4>& shifts, const std::array<float, 4>& weights, int row,
                  int width, Coordinates& out) {
  HWY_DYNAMIC_DISPATCH(displace_row)(shifts, weights, row, width, out);
}

}  // namespace augmill::kernels
#endif
