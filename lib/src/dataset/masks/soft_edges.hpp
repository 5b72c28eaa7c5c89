#pragma once

#include <span>
#include <vector>

#include "annotation/mask.hpp"

// Masks that were saved as JPEG, or drawn or resized with anti-aliasing. They have values that stand for no class.

namespace augmill {

// Values that are this far apart were chosen to be told apart by eye, and not to count classes.
inline constexpr MaskValue visible_step = 28;

// Whether the mask is mostly flat, and its edges have values between those on either side.
bool looks_anti_aliased(const Mask& mask);

// The masks below have 8 bits and no palette.

// Adds the colours of the mask's flat areas to `levels`, unless one that is near is there.
void add_flat_levels(const Mask& mask, std::vector<MaskValue>& levels);

// Gives each pixel the nearest level. Throws InputError if there are none, or if an area is near none.
Mask round_to_levels(const Mask& mask, std::span<const MaskValue> levels);

}  // namespace augmill
