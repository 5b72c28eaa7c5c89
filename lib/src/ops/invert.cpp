#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct InvertOp final : Operator {
  Declaration declare() override { return {.summary = "Inverts the image: out = 255 - in."}; }

  void lower(PlanBuilder& builder) const override { apply_curve(builder, LinearCurve{.gain = -1, .shift = 255}); }
};

}  // namespace

std::unique_ptr<Operator> make_invert() { return std::make_unique<InvertOp>(); }

}  // namespace augmill::ops
