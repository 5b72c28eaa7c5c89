#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct InvertOp final : Operator {
  Declaration declare() override { return {.summary = "Takes each intensity to 255 - intensity."}; }

  void lower(PlanBuilder& builder) const override {
    apply_curve(builder, [](int intensity) { return 255 - intensity; });
  }
};

}  // namespace

std::unique_ptr<Operator> make_invert() { return std::make_unique<InvertOp>(); }

}  // namespace augmill::ops
