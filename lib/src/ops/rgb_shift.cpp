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
    return {.summary = "Adds an intensity to each channel. A gray image gains the gray of the three.",
            .example = R"("red": [-40, -20], "blue": [20, 40])",
            .parameters = {
                {"red", &red, "The intensity to add.", intensities},
                {"green", &green, "The intensity to add.", intensities},
                {"blue", &blue, "The intensity to add.", intensities},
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
