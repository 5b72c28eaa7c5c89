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
    return {.summary = "Adds a border: of given widths, or as much as a least size needs.",
            .example = R"("left": 24, "bottom": 16, "fill_mode": "mirror")",
            .parameters =
                {
                    {"left", &left, "In pixels.", margin_limits},
                    {"top", &top, "In pixels.", margin_limits},
                    {"right", &right, "In pixels.", margin_limits},
                    {"bottom", &bottom, "In pixels.", margin_limits},
                    {"width", &width, "The least width.", side_limits},
                    {"height", &height, "The least height.", side_limits},
                    {"width_multiple", &width_multiple, "Pad until the width is a multiple of this.", side_limits},
                    {"height_multiple", &height_multiple, "Pad until the height is a multiple of this.", side_limits},
                    {"position", Choice{&position, position_names}, "Where the picture lies in the result."},
                    fill_mode_parameter(border.mode),
                    fill_value_parameter(border.value),
                },
            .alternatives = {{{{"left", "top", "right", "bottom"},
                               {"width", "height", "width_multiple", "height_multiple", "position"}}}}};
  }

  void lower(Draft& draft) const override {
    if (left)
      add_margins(draft);
    else
      reach_size(draft);
  }

  void add_margins(Draft& draft) const {
    const int x = draft.draw_whole(left), y = draft.draw_whole(top);
    const Point extra{x + draft.draw(right), y + draft.draw(bottom)};
    pad_to(draft, draft.checked_size(draft.size().width + extra.x, draft.size().height + extra.y), x, y, border);
  }

  void reach_size(Draft& draft) const {
    const auto side = [&](double length, const Range& least, int multiple) {
      return std::ceil(std::max(length, draft.draw(least)) / multiple) * multiple;
    };
    const auto [w, h] = draft.size();
    const Point sides{side(w, width, width_multiple), side(h, height, height_multiple)};
    const Size size = draft.checked_size(sides.x, sides.y);
    Rect place = centred(draft.size(), size);
    if (position == Position::random) {
      place.x = draft.draw_offset("left", size.width - w);
      place.y = draft.draw_offset("top", size.height - h);
    } else if (position != Position::center) {
      place.x = position == Position::top_left || position == Position::bottom_left ? 0 : size.width - w;
      place.y = position == Position::top_left || position == Position::top_right ? 0 : size.height - h;
    }
    pad_to(draft, size, place.x, place.y, border);
  }
};

}  // namespace

std::unique_ptr<Operator> make_pad() { return std::make_unique<PadOp>(); }

}  // namespace augmill::ops
