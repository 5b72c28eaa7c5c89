#include <cmath>

#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct GammaOp final : Operator {
  Range gamma{0.8, 1.2};

  Declaration declare() override {
    return {.summary = "Takes each level to 255 (level / 255)^gamma.",
            .example = R"("gamma": [0.4, 0.6])",
            .parameters = {{"gamma", &gamma, "Above 1 darkens.", {0.01, 100}}}};
  }

  void lower(Draft& draft) const override {
    const double power = draft.draw(gamma);
    if (power != 1) apply_curve(draft, [&](int level) { return 255 * std::pow(level / 255.0, power); });
  }
};

}  // namespace

std::unique_ptr<Operator> make_gamma() { return std::make_unique<GammaOp>(); }

}  // namespace augmill::ops
