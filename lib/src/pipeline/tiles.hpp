#pragma once

#include <vector>

#include "augmill/recipe.hpp"
#include "plan/geometry.hpp"

namespace augmill {

inline constexpr int max_tiles_of_image = 100'000;

// Row by row. The last of a row or column moves back to end at the border. Throws InputError if there are too many.
std::vector<Rect> tiles_of(Size image, const TileRules& rules);

}  // namespace augmill
