#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct AutoContrastOp final : Operator {
  Range cutoff{0};

  Declaration declare() override {
    return {.summary = "Stretches each channel so that its values run from 0 to 255.",
            .example = R"("cutoff": 0.1)",
            .parameters = {
                {"cutoff", &cutoff, "The fraction of the darkest pixels, and of the brightest, to ignore.", {0, 0.5}}}};
  }

  void lower(PlanBuilder& builder) const override { builder.add(AutoContrast{builder.draw(cutoff)}); }
};

}  // namespace

std::unique_ptr<Operator> make_autocontrast() { return std::make_unique<AutoContrastOp>(); }

}  // namespace augmill::ops
