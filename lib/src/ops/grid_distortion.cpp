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
                {"cells", &cells, "The columns of the grid, and its rows.", Limits::whole(1, 1000)},
                {"distortion", &distortion, "Each shows up to this share more or less of the picture.", {0, 0.99}},
                {"keep_edges", &keep_edges, "Scale the shares to add up, so that the edges stay where they are."},
            })};
  }

  void lower(Draft& draft) const override {
    const int count = draft.draw_whole(cells);
    const double most = draft.draw(distortion);
    if (most == 0) return;
    options.warp(draft,
                 GridMap{axis(draft, "columns", draft.size().width, count, most),
                         axis(draft, "rows", draft.size().height, count, most)},
                 draft.size());
  }

  GridMap::Axis axis(Draft& draft, std::string_view name, double length, int count, double most) const {
    GridMap::Axis knots{{0}, {0}};
    std::vector<double> shares;
    for (int cell = 0; cell < count; ++cell) {
      shares.push_back(pick(draft.key(name).with(cell), Range{1 - most, 1 + most}));
      knots.output.push_back(length * (cell + 1) / count);
      knots.input.push_back(knots.input.back() + shares.back());
    }
    const double unit = length / (keep_edges ? knots.input.back() : count);
    for (double& knot : knots.input) knot *= unit;
    draft.record(name, std::move(shares));
    return knots;
  }
};

}  // namespace

std::unique_ptr<Operator> make_grid_distortion() { return std::make_unique<GridDistortionOp>(); }

}  // namespace augmill::ops
