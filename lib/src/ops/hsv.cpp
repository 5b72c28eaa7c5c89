#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct HsvOp final : Operator {
  Range hue{0}, saturation{1}, value{1}, saturation_shift{0}, value_shift{0};

  Declaration declare() override {
    return {.summary = "Shifts the hue, and scales or shifts the saturation and the value. A gray image stays gray.",
            .example = R"("hue": [40, 60], "saturation": [1.1, 1.4])",
            .parameters = {
                {"hue", &hue, "The hue shift, in degrees. 120 turns red into green.", {-360, 360}},
                {"saturation", &saturation, "The saturation factor. 0 gives gray.", {0, 100}},
                {"value", &value, "The factor for the value. 0 gives black.", {0, 100}},
                {"saturation_shift",
                 &saturation_shift,
                 "Added to the saturation after its factor, on a scale from 0 to 1.",
                 {-1, 1}},
                {"value_shift", &value_shift, "Added to the value after its factor, on a scale from 0 to 1.", {-1, 1}},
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
