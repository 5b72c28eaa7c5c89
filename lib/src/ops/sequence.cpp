#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct SequenceOp final : Operator {
  std::vector<Step> steps;

  Declaration declare() override {
    return {
        .summary = "Runs its steps in order. They share this step's probability `p`.",
        .example = R"("steps": [{"op": "flip"}, {"op": "grayscale"}])",
        .parameters = {{"steps", StepList{&steps}, "The steps to run. Each still runs with its own probability `p`."}},
        .required = {{"steps"}}};
  }

  [[nodiscard]] const std::vector<Step>* children() const override { return &steps; }

  void lower(PlanBuilder& builder) const override {
    for (const Step& step : steps) builder.run(step);
  }
};

}  // namespace

std::unique_ptr<Operator> make_sequence() { return std::make_unique<SequenceOp>(); }

}  // namespace augmill::ops
