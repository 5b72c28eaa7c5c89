#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct SolarizeOp final : Operator {
  Range threshold{128};

  Declaration declare() override {
    return {.summary = "Inverts the bright levels.",
            .parameters = {{"threshold", &threshold, "Levels from this one up are inverted.", {0, 256}}}};
  }

  void lower(Draft& draft) const override {
    const double least = draft.draw(threshold);
    apply_curve(draft, [&](int level) { return level >= least ? 255 - level : level; });
  }
};

}  // namespace

std::unique_ptr<Operator> make_solarize() { return std::make_unique<SolarizeOp>(); }

}  // namespace augmill::ops
