#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "augmill/recipe.hpp"
#include "plan/plan.hpp"

namespace augmill {

using DrawnValue = std::variant<std::int64_t, double, std::vector<double>>;

// One operator that ran, with the values drawn for it.
struct DrawnStep {
  std::string_view op;
  std::string id;  // Unique in the recipe.
  std::vector<std::pair<std::string_view, DrawnValue>> values;
  std::size_t stages_end = 0;  // The Plan's stages before this index complete the step.
};

struct Drawing {
  Plan plan;
  std::vector<DrawnStep> steps;
};

// Draws one copy of the picture called `name`, whose upright shape is `input`. A pure function of its arguments.
// Throws InputError, naming the step, if one does not fit the picture or makes more than `max_pixels`.
Drawing draw(const Recipe& recipe, std::string_view name, int copy, Shape input,
             std::int64_t max_pixels = default_max_pixels);

}  // namespace augmill
