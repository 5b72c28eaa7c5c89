#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "plan/plan.hpp"

namespace augmill {

using SampledValue = std::variant<std::int64_t, double, std::vector<double>>;

// One operator that ran, with the values drawn for it. Values that the recipe fixes are not repeated.
struct SampledStep {
  std::string_view op;
  std::string id;  // Unique in the recipe.
  std::vector<std::pair<std::string_view, SampledValue>> values;
  std::size_t stages_end = 0;  // The Plan's stages before this index complete the step.
};

struct SampledPlan {
  Plan plan;
  std::vector<SampledStep> steps;
};

}  // namespace augmill
