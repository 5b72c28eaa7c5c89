#include "recipe/sample_plan.hpp"

#include "ops/plan_builder.hpp"

namespace augmill {

SampledPlan sample_plan(const Recipe& recipe, std::string_view name, int copy, Shape input, std::int64_t max_pixels) {
  PlanBuilder builder{RandomKey{recipe.seed}.with(name).with(static_cast<std::uint64_t>(copy)), input, max_pixels};
  if (recipe.pipeline)
    for (const Step& step : recipe.pipeline->steps) builder.run(step);
  return std::move(builder).finish();
}

}  // namespace augmill
