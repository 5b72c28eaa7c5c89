#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct BrightnessContrastOp final : Operator {
  Range brightness{0}, contrast{1}, pivot{128};

  Declaration declare() override {
    return {.summary = "Takes each level to (level - pivot) * contrast + pivot + brightness.",
            .example = R"("brightness": [20, 40], "contrast": [1.3, 1.6])",
            .parameters = {
                {"brightness", &brightness, "Levels to add.", {-255, 255}},
                {"contrast", &contrast, "A factor.", {0, 100}},
                {"pivot", &pivot, "The level that contrast leaves alone.", {0, 255}},
            }};
  }

  void lower(Draft& draft) const override {
    const double shift = draft.draw(brightness), factor = draft.draw(contrast), centre = draft.draw(pivot);
    if (shift != 0 || factor != 1)
      apply_curve(draft, [&](int level) { return (level - centre) * factor + centre + shift; });
  }
};

}  // namespace

std::unique_ptr<Operator> make_brightness_contrast() { return std::make_unique<BrightnessContrastOp>(); }

}  // namespace augmill::ops
