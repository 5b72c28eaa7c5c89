#include <algorithm>

#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct GridDropoutOp final : Operator {
  Range columns{10}, rows{10}, cell_size, ratio{0.5};
  bool random_offset = true;
  Color fill_value{};

  static constexpr int most_cells = 256;  // On an axis.

  Declaration declare() override {
    return {
        .summary = "Paints over a rectangle in each cell of a grid. Labels are unchanged.",
        .example = R"("columns": 6, "rows": 4, "ratio": 0.4, "random_offset": false)",
        .parameters =
            {
                {"columns", &columns, "The number of columns in the grid.", Limits::whole(1, most_cells)},
                {"rows", &rows, "The number of rows in the grid.", Limits::whole(1, most_cells)},
                {"cell_size", &cell_size,
                 "The minimum side of a cell, in pixels. The grid has as many cells as fit, up to 256 on each axis.",
                 side_limits},
                {"ratio",
                 &ratio,
                 "A rectangle's sides, as a fraction of its cell's sides. They are rounded down, but are at least 1 "
                 "pixel.",
                 {0, 1}},
                {"random_offset", &random_offset,
                 "Put each rectangle at a random place in its cell. If false, it is in the upper left corner."},
                {"fill_value", &fill_value, "The colour of the rectangles."},
            },
        .alternatives = {{{{"columns", "rows"}, {"cell_size"}}}}};
  }

  struct Stretch {
    int start, length;
  };

  // One axis of the hole in cell `index` of `count`.
  [[nodiscard]] Stretch hole_in(int index, int count, std::int64_t side, double fraction, RandomKey key) const {
    const auto start = static_cast<int>(side * index / count),
               cell = static_cast<int>(side * (index + 1) / count) - start;
    const int length = std::max(1, static_cast<int>(cell * fraction));
    return {start + (random_offset ? pick_whole(key, 0, cell - length) : 0), length};
  }

  void lower(PlanBuilder& builder) const override {
    const auto [w, h] = builder.size();
    const int unit = builder.draw_whole(cell_size);
    const auto cells = [&](const Range& count, int side) {
      return std::clamp(cell_size ? side / unit : builder.draw_whole(count), 1, std::clamp(side / 2, 1, most_cells));
    };
    const int across = cells(columns, w), down = cells(rows, h);
    const double fraction = builder.draw(ratio);
    if (fraction == 0) return;
    Erase erase{.color = builder.to_image_color(fill_value)};
    const RandomKey offsets = builder.key("offsets");
    for (int cell = 0; cell < across * down; ++cell) {
      const Stretch x = hole_in(cell % across, across, w, fraction, offsets.with(cell).with(0));
      const Stretch y = hole_in(cell / across, down, h, fraction, offsets.with(cell).with(1));
      erase.holes.push_back({x.start, y.start, x.length, y.length});
    }
    builder.add(std::move(erase));
  }
};

}  // namespace

std::unique_ptr<Operator> make_grid_dropout() { return std::make_unique<GridDropoutOp>(); }

}  // namespace augmill::ops
