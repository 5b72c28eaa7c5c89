#include <algorithm>
#include <cmath>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct PadOp final : Operator {
  enum class Position : std::uint8_t { center, random, top_left, top_right, bottom_left, bottom_right };
  static constexpr std::array<std::string_view, 6> position_names{"center",    "random",      "top_left",
                                                                  "top_right", "bottom_left", "bottom_right"};

  Range left{0}, top{0}, right{0}, bottom{0}, width, height;
  int width_multiple = 1, height_multiple = 1;
  Position position = Position::center;
  Border border;

  Declaration declare() override {
    return {.summary = "Adds a border, either of given widths or up to a minimum size.",
            .example = R"("left": 24, "bottom": 16, "fill_mode": "mirror")",
            .parameters =
                {
                    {"left", &left, "The width of the left border, in pixels.", margin_limits},
                    {"top", &top, "The height of the top border, in pixels.", margin_limits},
                    {"right", &right, "The width of the right border, in pixels.", margin_limits},
                    {"bottom", &bottom, "The height of the bottom border, in pixels.", margin_limits},
                    {"width", &width, "The minimum width of the result, in pixels.", side_limits},
                    {"height", &height, "The minimum height of the result, in pixels.", side_limits},
                    {"width_multiple", &width_multiple, "Pad until the width is a multiple of this.", side_limits},
                    {"height_multiple", &height_multiple, "Pad until the height is a multiple of this.", side_limits},
                    {"position", Choice{&position, position_names}, "Where the image lies in the result."},
                    fill_mode_parameter(border.mode),
                    fill_value_parameter(border.value),
                },
            .alternatives = {{{{"left", "top", "right", "bottom"},
                               {"width", "height", "width_multiple", "height_multiple", "position"}}}}};
  }

  void lower(PlanBuilder& builder) const override {
    if (left)
      add_margins(builder);
    else
      reach_size(builder);
  }

  void add_margins(PlanBuilder& builder) const {
    const int x = builder.draw_whole(left), y = builder.draw_whole(top);
    const Point extra{x + builder.draw(right), y + builder.draw(bottom)};
    pad_to(builder, builder.checked_size(builder.size().width + extra.x, builder.size().height + extra.y), x, y,
           border);
  }

  void reach_size(PlanBuilder& builder) const {
    const auto side = [&](double length, const Range& least, int multiple) {
      return std::ceil(std::max(length, builder.draw(least)) / multiple) * multiple;
    };
    const auto [w, h] = builder.size();
    const Point sides{side(w, width, width_multiple), side(h, height, height_multiple)};
    const Size size = builder.checked_size(sides.x, sides.y);
    Rect place = centred(builder.size(), size);
    if (position == Position::random) {
      place.x = builder.draw_offset("left", size.width - w);
      place.y = builder.draw_offset("top", size.height - h);
    } else if (position != Position::center) {
      place.x = position == Position::top_left || position == Position::bottom_left ? 0 : size.width - w;
      place.y = position == Position::top_left || position == Position::top_right ? 0 : size.height - h;
    }
    pad_to(builder, size, place.x, place.y, border);
  }
};

}  // namespace

std::unique_ptr<Operator> make_pad() { return std::make_unique<PadOp>(); }

}  // namespace augmill::ops
