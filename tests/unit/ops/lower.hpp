#pragma once

#include <string>
#include <string_view>

#include "augmill/recipe.hpp"
#include "recipe/sample_plan.hpp"

namespace augmill::testing {

inline constexpr Shape rgb_input{{200, 120}, 3}, gray_input{{200, 120}, 1};

// `steps` is the inside of a JSON array.
inline Recipe recipe_of(std::string_view steps) {
  return parse_recipe(R"({"pipeline": [)" + std::string{steps} + "]}");
}

inline Plan lower(std::string_view steps, Shape input = rgb_input) {
  return sample_plan(recipe_of(steps), "a.png", 0, input).plan;
}

}  // namespace augmill::testing
