#pragma once

#include <cstdint>
#include <string_view>

#include "augmill/recipe.hpp"
#include "ops/drawing.hpp"

namespace augmill {

// Draws one copy of the picture called `name`, whose upright shape is `input`. A pure function of its arguments.
// Throws InputError, naming the step, if one does not fit the picture or makes more than `max_pixels`.
Drawing draw(const Recipe& recipe, std::string_view name, int copy, Shape input,
             std::int64_t max_pixels = default_max_pixels);

}  // namespace augmill
