#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct GridDistortionOp final : Operator {
  Range cells{5}, distortion{0.3};
  bool keep_edges = true;
  WarpOptions options;

  Declaration declare() override {
    return {.summary = "Stretches or squeezes each column and each row of a grid.",
            .example = R"("distortion": 0.6)",
            .parameters = options.after({
                {"cells", &cells, "The number of columns in the grid, and of rows.", Limits::whole(1, 1000)},
                {"distortion",
                 &distortion,
                 "Each column and row shows up to this fraction more or less of the image.",
                 {0, 0.99}},
                {"keep_edges", &keep_edges, "Rescale the columns and rows so that the image's edges stay in place."},
            })};
  }

  void lower(PlanBuilder& builder) const override {
    const int count = builder.draw_whole(cells);
    const double most = builder.draw(distortion);
    if (most == 0) return;
    options.warp(builder,
                 GridMap{axis(builder, "columns", builder.size().width, count, most),
                         axis(builder, "rows", builder.size().height, count, most)},
                 builder.size());
  }

  GridMap::Axis axis(PlanBuilder& builder, std::string_view name, double length, int count, double most) const {
    GridMap::Axis knots{{0}, {0}};
    std::vector<double> fractions;
    for (int cell = 0; cell < count; ++cell) {
      fractions.push_back(pick(builder.key(name).with(cell), Range{1 - most, 1 + most}));
      knots.output.push_back(length * (cell + 1) / count);
      knots.input.push_back(knots.input.back() + fractions.back());
    }
    const double unit = length / (keep_edges ? knots.input.back() : count);
    for (double& knot : knots.input) knot *= unit;
    builder.record(name, std::move(fractions));
    return knots;
  }
};

}  // namespace

std::unique_ptr<Operator> make_grid_distortion() { return std::make_unique<GridDistortionOp>(); }

}  // namespace augmill::ops
