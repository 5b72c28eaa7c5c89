#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct EqualizeOp final : Operator {
  Declaration declare() override {
    return {.summary = "Flattens each channel's histogram, as OpenCV's equalizeHist does."};
  }
  void lower(PlanBuilder& builder) const override { builder.add(Equalize{}); }
};

}  // namespace

std::unique_ptr<Operator> make_equalize() { return std::make_unique<EqualizeOp>(); }

}  // namespace augmill::ops
