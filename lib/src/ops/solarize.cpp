#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct SolarizeOp final : Operator {
  Range threshold{128};

  Declaration declare() override {
    return {.summary = "Inverts the bright intensities.",
            .parameters = {{"threshold", &threshold, "Intensities at or above this level are inverted.", {0, 256}}}};
  }

  void lower(PlanBuilder& builder) const override { apply_curve(builder, SolarizeCurve{builder.draw(threshold)}); }
};

}  // namespace

std::unique_ptr<Operator> make_solarize() { return std::make_unique<SolarizeOp>(); }

}  // namespace augmill::ops
