#include <algorithm>
#include <cmath>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct SplineWarpOp final : Operator {
  Range displacement{0.02, 0.05}, columns{7}, rows{7};
  WarpOptions options{.fill_mode = FillMode::reflect};

  Declaration declare() override {
    constexpr Limits nodes = Limits::whole(4, 128);
    return {.summary =
                "Bends the image with a cubic B-spline over a grid of random shifts. The effect is the same at every "
                "resolution.",
            .example = R"("displacement": [0.12, 0.16])",
            .parameters = options.after({
                {"displacement",
                 &displacement,
                 "The greatest shift, as a fraction of the shorter side. Each shift is drawn uniformly from a disc of "
                 "this radius.",
                 {0, 1}},
                {"columns", &columns,
                 "The number of columns of control points. The first and the last lie outside the image.", nodes},
                {"rows", &rows, "The number of rows of control points.", nodes},
            })};
  }

  void lower(PlanBuilder& builder) const override {
    // From the centre of the first pixel to that of the last.
    const double w = builder.size().width - 1, h = builder.size().height - 1;
    const double radius = builder.draw(displacement) * std::min(w, h);
    const Size nodes{builder.draw_whole(columns), builder.draw_whole(rows)};
    if (radius == 0) return;
    SplineMap map{nodes, {w / (nodes.width - 3), h / (nodes.height - 3)}};
    const RandomKey lengths = builder.key("lengths"), angles = builder.key("angles");
    for (std::int64_t node = 0; node < nodes.area(); ++node) {
      const double length = radius * std::sqrt(lengths.with(node).uniform());
      const Point unit = unit_vector(360 * angles.with(node).uniform());
      map.shifts.push_back({rounded(length * unit.x), rounded(length * unit.y)});
    }
    options.warp(builder, std::move(map), builder.size());
  }
};

}  // namespace

std::unique_ptr<Operator> make_spline_warp() { return std::make_unique<SplineWarpOp>(); }

}  // namespace augmill::ops
