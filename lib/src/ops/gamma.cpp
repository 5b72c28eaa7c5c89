#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct GammaOp final : Operator {
  Range gamma{0.8, 1.2};

  Declaration declare() override {
    return {.summary = "Applies gamma correction: out = 255 * (in / 255) ^ gamma.",
            .example = R"("gamma": [0.4, 0.6])",
            .parameters = {{"gamma", &gamma, "The exponent. Values above 1 darken the image.", {0.01, 100}}}};
  }

  void lower(PlanBuilder& builder) const override {
    const double power = builder.draw(gamma);
    if (power != 1) apply_curve(builder, GammaCurve{power});
  }
};

}  // namespace

std::unique_ptr<Operator> make_gamma() { return std::make_unique<GammaOp>(); }

}  // namespace augmill::ops
