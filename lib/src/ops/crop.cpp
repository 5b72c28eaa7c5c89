#include <fmt/core.h>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct CropOp final : Operator {
  enum class Position : std::uint8_t { center, random };
  static constexpr std::array<std::string_view, 2> position_names{"center", "random"};

  Range width, height, aspect, x, y;
  Position position = Position::center;

  Declaration declare() override {
    return {.summary = "Keeps a rectangle. One that does not fit fails the picture: `pad` first if some are small.",
            .example = R"("width": 80, "height": 60, "position": "random")",
            .parameters =
                {
                    {"width", &width, "In pixels.", side_limits},
                    {"height", &height, "In pixels.", side_limits},
                    {"aspect", &aspect, "The width over the height.", {0.001, 1000}},
                    {"position", Choice{&position, position_names}, "Where the rectangle lies."},
                    {"x", &x, "The first column that is kept.", margin_limits},
                    {"y", &y, "The first row that is kept.", margin_limits},
                },
            .required = {{"width", "aspect"}, {"height"}},
            .alternatives = {{{{"width"}, {"aspect"}}}, {{{"position"}, {"x", "y"}}}},
            .dependencies = {{"x", {"y"}}, {"y", {"x"}}}};
  }

  void lower(Draft& draft) const override {
    const Size picture = draft.size();
    Rect rect{draft.draw_whole(x), draft.draw_whole(y), draft.draw_whole(width), draft.draw_whole(height)};
    if (aspect) rect.width = draft.checked_size(rect.height * draft.draw(aspect), 1).width;
    if (rect.right() > picture.width || rect.bottom() > picture.height)
      draft.fail(fmt::format("a crop of {}x{}{} does not fit in the picture, which is {}x{}", rect.width, rect.height,
                             x ? fmt::format(" at x={}, y={}", rect.x, rect.y) : "", picture.width, picture.height));
    if (position == Position::random) {
      rect.x = draft.draw_offset("x", picture.width - rect.width);
      rect.y = draft.draw_offset("y", picture.height - rect.height);
    } else if (!x) {
      rect = centred(rect.size(), picture);
    }
    crop_to(draft, rect);
  }
};

}  // namespace

std::unique_ptr<Operator> make_crop() { return std::make_unique<CropOp>(); }

}  // namespace augmill::ops
