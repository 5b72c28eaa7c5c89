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
    return {.summary = "Paints over a rectangle in each cell of a grid. Labels stay as they are.",
            .example = R"("columns": 6, "rows": 4, "ratio": 0.4, "random_offset": false)",
            .parameters =
                {
                    {"columns", &columns, "Of cells.", Limits::whole(1, most_cells)},
                    {"rows", &rows, "Of cells.", Limits::whole(1, most_cells)},
                    {"cell_size", &cell_size,
                     "The least side of a cell, in pixels: as many as fit, up to 256 on an axis.", side_limits},
                    {"ratio",
                     &ratio,
                     "The sides of a rectangle over those of its cell, rounded down to 1 pixel at least.",
                     {0, 1}},
                    {"random_offset", &random_offset, "Put each anywhere in its cell, not in the upper left."},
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
