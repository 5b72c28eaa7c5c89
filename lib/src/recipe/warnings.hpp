#pragma once

#include <string>
#include <vector>

#include "augmill/recipe.hpp"

namespace augmill {

// A line for each step that never runs, does nothing visible, or fails every image. Each starts with the step's
// JSON pointer. They are found by drawing the steps for images of several shapes.
std::vector<std::string> recipe_warnings(const Recipe& recipe);

}  // namespace augmill
