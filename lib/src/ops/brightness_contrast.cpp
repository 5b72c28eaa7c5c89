#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct BrightnessContrastOp final : Operator {
  Range brightness{0}, contrast{1}, pivot{128};

  Declaration declare() override {
    return {.summary = "Changes brightness and contrast: out = (in - pivot) * contrast + pivot + brightness.",
            .example = R"("brightness": [20, 40], "contrast": [1.3, 1.6])",
            .parameters = {
                {"brightness", &brightness, "The number of levels to add.", {-255, 255}},
                {"contrast", &contrast, "The contrast factor. Values above 1 increase the contrast.", {0, 100}},
                {"pivot", &pivot, "The level that a change of contrast leaves unchanged.", {0, 255}},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    const double shift = builder.draw(brightness), factor = builder.draw(contrast), centre = builder.draw(pivot);
    if (shift != 0 || factor != 1) apply_curve(builder, LinearCurve{factor, centre, shift});
  }
};

}  // namespace

std::unique_ptr<Operator> make_brightness_contrast() { return std::make_unique<BrightnessContrastOp>(); }

}  // namespace augmill::ops
