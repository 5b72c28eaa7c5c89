#include <array>
#include <numeric>

#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct RgbShiftOp final : Operator {
  Range red{0}, green{0}, blue{0};

  Declaration declare() override {
    constexpr Limits intensities{-255, 255};
    return {.summary = "Adds a constant to each channel. A gray image gains the gray value of the three constants.",
            .example = R"("red": [-40, -20], "blue": [20, 40])",
            .parameters = {
                {"red", &red, "The number of levels to add to red.", intensities},
                {"green", &green, "The number of levels to add to green.", intensities},
                {"blue", &blue, "The number of levels to add to blue.", intensities},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    builder.require_gray_or_rgb();
    std::array shifts{builder.draw(red), builder.draw(green), builder.draw(blue)};
    if (builder.gray()) shifts.fill(std::inner_product(shifts.begin(), shifts.end(), gray_weights.begin(), 0.0));
    apply_curves(builder,
                 {LinearCurve{.shift = shifts[0]}, LinearCurve{.shift = shifts[1]}, LinearCurve{.shift = shifts[2]}});
  }
};

}  // namespace

std::unique_ptr<Operator> make_rgb_shift() { return std::make_unique<RgbShiftOp>(); }

}  // namespace augmill::ops
