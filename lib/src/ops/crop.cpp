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
    return {.summary = "Keeps a rectangle. One that does not fit fails the image: `pad` first if some are small.",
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

  void lower(PlanBuilder& builder) const override {
    const Size image = builder.size();
    Rect rect{builder.draw_whole(x), builder.draw_whole(y), builder.draw_whole(width), builder.draw_whole(height)};
    if (aspect) rect.width = builder.checked_size(rect.height * builder.draw(aspect), 1).width;
    if (rect.right() > image.width || rect.bottom() > image.height)
      builder.fail(fmt::format("a crop of {}x{}{} does not fit in the image, which is {}x{}", rect.width, rect.height,
                               x ? fmt::format(" at x={}, y={}", rect.x, rect.y) : "", image.width, image.height));
    if (position == Position::random) {
      rect.x = builder.draw_offset("x", image.width - rect.width);
      rect.y = builder.draw_offset("y", image.height - rect.height);
    } else if (!x) {
      rect = centred(rect.size(), image);
    }
    crop_to(builder, rect);
  }
};

}  // namespace

std::unique_ptr<Operator> make_crop() { return std::make_unique<CropOp>(); }

}  // namespace augmill::ops
