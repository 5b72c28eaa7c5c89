#include <algorithm>
#include <cmath>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct CropAndPadOp final : Operator {
  enum class Unit : std::uint8_t { pixels, fraction };
  static constexpr std::array<std::string_view, 2> unit_names{"pixels", "fraction"};

  Range left{0}, top{0}, right{0}, bottom{0};
  Unit unit = Unit::pixels;
  bool keep_size = false;
  Border border;
  ResizeOptions options;

  Declaration declare() override {
    constexpr Limits move{-1e6, 1e6};
    return {.summary = "Pads or crops each edge separately.",
            .example = R"("left": [-0.3, -0.2], "top": [0.1, 0.2], "unit": "fraction", "keep_size": true)",
            .parameters = options.after({
                {"left", &left, "Pads the left edge by this much, or crops it if negative.", move},
                {"top", &top, "Pads the top edge by this much, or crops it if negative.", move},
                {"right", &right, "Pads the right edge by this much, or crops it if negative.", move},
                {"bottom", &bottom, "Pads the bottom edge by this much, or crops it if negative.", move},
                {"unit", Choice{&unit, unit_names},
                 "The unit of the four amounts. A `fraction` of the width or height is rounded to whole pixels."},
                {"keep_size", &keep_size, "Resize the result to the original size."},
                fill_mode_parameter(border.mode),
                fill_value_parameter(border.value),
            })};
  }

  void lower(PlanBuilder& builder) const override {
    const Size before = builder.size();
    const auto pixels = [&](const Range& move, int side) {
      return std::floor(builder.draw(move) * (unit == Unit::fraction ? side : 1) + 0.5);
    };
    const Point start{pixels(left, before.width), pixels(top, before.height)};
    const Point end{pixels(right, before.width), pixels(bottom, before.height)};
    const Point kept{before.width + std::min(start.x, 0.0) + std::min(end.x, 0.0),
                     before.height + std::min(start.y, 0.0) + std::min(end.y, 0.0)};
    if (kept.x < 1 || kept.y < 1) builder.fail("the crop leaves nothing of the image");
    const Size size = builder.checked_size(start.x + before.width + end.x, start.y + before.height + end.y);
    const auto outward = [](double move) { return static_cast<int>(std::max(move, 0.0)); };
    crop_to(builder, {outward(-start.x), outward(-start.y), static_cast<int>(kept.x), static_cast<int>(kept.y)});
    pad_to(builder, size, outward(start.x), outward(start.y), border);
    if (keep_size) options.resize(builder, before);
  }
};

}  // namespace

std::unique_ptr<Operator> make_crop_and_pad() { return std::make_unique<CropAndPadOp>(); }

}  // namespace augmill::ops
