#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "augmill/recipe.hpp"
#include "ops/plan_builder.hpp"

namespace augmill {

// The copy that no step of the pipeline touches: a kept original, or an image of a split that is held out.
inline constexpr int unaugmented = -1;

// The source of all that is drawn for an image, or for one of its tiles.
RandomKey key_of(const Recipe& recipe, std::string_view name, const std::optional<Rect>& tile);

// Draws one copy of the image called `name`, whose EXIF-oriented shape is `input`. A pure function of its arguments.
// The Plan of a tile starts with its Crop.
// Throws InputError, naming the step, if one does not fit the image or makes more than `max_pixels`.
SampledPlan sample_plan(const Recipe& recipe, std::string_view name, int copy, Shape input,
                        std::int64_t max_pixels = default_max_pixels, const std::optional<Rect>& tile = std::nullopt,
                        DatasetAccess access = {});

}  // namespace augmill
