#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct HsvOp final : Operator {
  Range hue{0}, saturation{1}, value{1}, saturation_shift{0}, value_shift{0};

  Declaration declare() override {
    return {.summary = "Turns the hue, and scales or shifts the saturation and the value. Gray stays gray.",
            .example = R"("hue": [40, 60], "saturation": [1.1, 1.4])",
            .parameters = {
                {"hue", &hue, "The turn, in degrees: 120 makes red green.", {-360, 360}},
                {"saturation", &saturation, "A factor: 0 gives gray.", {0, 100}},
                {"value", &value, "A factor: 0 gives black.", {0, 100}},
                {"saturation_shift", &saturation_shift, "Added after the factor; full saturation is 1.", {-1, 1}},
                {"value_shift", &value_shift, "Added after the factor; full value is 1.", {-1, 1}},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    HsvShift shift{builder.draw(hue), builder.draw(saturation), builder.draw(value), builder.draw(saturation_shift),
                   builder.draw(value_shift)};
    if (builder.gray()) shift = {.value = shift.value, .value_shift = shift.value_shift};
    if (shift != HsvShift{}) builder.recolor(shift);
  }
};

}  // namespace

std::unique_ptr<Operator> make_hsv() { return std::make_unique<HsvOp>(); }

}  // namespace augmill::ops
