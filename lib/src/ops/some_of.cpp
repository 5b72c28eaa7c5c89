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
    return {.summary = "Picks some of its steps, all equally likely.",
            .example = R"("count": 2, "steps": [{"op": "flip"}, {"op": "grayscale"}, {"op": "gaussian_blur"}])",
            .parameters = {{"steps", StepList{&steps, 1}, "Those picked still obey their own `p`."},
                           {"count", &count, "How many to pick.", margin_limits},
                           {"random_order", &random_order, "Run them in a random order, not as listed."}},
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
