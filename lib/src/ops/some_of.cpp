#include <fmt/core.h>

#include <algorithm>

#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct SomeOfOp final : Operator {
  std::vector<Step> steps;
  Range count{1};
  bool random_order = false;

  Declaration declare() override {
    return {.summary = "Picks some of its steps at random, all with equal chance, and runs them.",
            .example = R"("count": 2, "steps": [{"op": "flip"}, {"op": "grayscale"}, {"op": "gaussian_blur"}])",
            .parameters = {{"steps", StepList{&steps, 1},
                            "The steps to pick from. Each picked step still runs with its own probability `p`."},
                           {"count", &count, "The number of steps to pick.", margin_limits},
                           {"random_order", &random_order,
                            "Run the picked steps in a random order. If false, they run in the order listed."}},
            .required = {{"steps"}}};
  }

  [[nodiscard]] const std::vector<Step>* children() const override { return &steps; }

  [[nodiscard]] std::optional<ValidationError> validate() const override {
    if (count.high <= static_cast<double>(steps.size())) return std::nullopt;
    return ValidationError{"count", fmt::format("cannot pick {} of {} steps", count.high, steps.size())};
  }

  void lower(PlanBuilder& builder) const override {
    std::vector<int> picked = pick_order(builder.key("pick"), static_cast<int>(steps.size()));
    picked.resize(static_cast<std::size_t>(pick(builder.key("count"), count)));
    if (!random_order) std::ranges::sort(picked);
    for (const int index : picked) builder.run(steps[index]);
  }
};

}  // namespace

std::unique_ptr<Operator> make_some_of() { return std::make_unique<SomeOfOp>(); }

}  // namespace augmill::ops
