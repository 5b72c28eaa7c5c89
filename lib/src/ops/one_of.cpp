#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct OneOfOp final : Operator {
  std::vector<Step> steps;
  std::vector<double> weights;

  Declaration declare() override {
    return {.summary = "Picks one of its steps at random, and runs it.",
            .example = R"("steps": [{"op": "flip"}, {"op": "grayscale"}], "weights": [3, 1])",
            .parameters = {{"steps", StepList{&steps, 1},
                            "The steps to pick from. The picked step still runs with its own probability `p`."},
                           {"weights",
                            NumberList{&weights},
                            "The relative chance of each step. By default, all are equally likely.",
                            {0, 1e9}}},
            .required = {{"steps"}}};
  }

  [[nodiscard]] const std::vector<Step>* children() const override { return &steps; }

  [[nodiscard]] std::optional<ValidationError> validate() const override {
    if (weights.empty()) return std::nullopt;
    if (weights.size() != steps.size())
      return ValidationError{
          "weights", fmt::format("expected {} weights, one for each step, but found {}", steps.size(), weights.size())};
    if (std::ranges::max(weights) == 0) return ValidationError{"weights", "at least one weight must be above 0"};
    return std::nullopt;
  }

  void lower(PlanBuilder& builder) const override {
    const RandomKey key = builder.key("pick");
    builder.run(steps[weights.empty() ? pick_whole(key, 0, static_cast<int>(steps.size()) - 1) : pick_weighted(key)]);
  }

  [[nodiscard]] std::size_t pick_weighted(RandomKey key) const {
    double rest = key.uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
    std::size_t picked = 0;
    for (std::size_t index = 0; index < weights.size() && rest >= 0; ++index) {
      if (weights[index] > 0) picked = index;
      rest -= weights[index];
    }
    return picked;
  }
};

}  // namespace

std::unique_ptr<Operator> make_one_of() { return std::make_unique<OneOfOp>(); }

}  // namespace augmill::ops
