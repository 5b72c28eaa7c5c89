#pragma once

#include <cstdint>
#include <string_view>

#include "augmill/recipe.hpp"
#include "plan/sampled_plan.hpp"

namespace augmill {

// Draws one copy of the image called `name`, whose EXIF-oriented shape is `input`. A pure function of its arguments.
// Throws InputError, naming the step, if one does not fit the image or makes more than `max_pixels`.
SampledPlan sample_plan(const Recipe& recipe, std::string_view name, int copy, Shape input,
                        std::int64_t max_pixels = default_max_pixels);

}  // namespace augmill
