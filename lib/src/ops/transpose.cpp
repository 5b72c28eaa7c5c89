#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct TransposeOp final : Operator {
  Declaration declare() override { return {.summary = "Swaps rows and columns."}; }
  void lower(PlanBuilder& builder) const override { builder.add(Orient{.transpose = true}); }
};

}  // namespace

std::unique_ptr<Operator> make_transpose() { return std::make_unique<TransposeOp>(); }

}  // namespace augmill::ops
