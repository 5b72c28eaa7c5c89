#pragma once

#include <cstdint>
#include <map>

#include "annotation/mask.hpp"

namespace augmill {

// The value of the class that each colour, as 0xRRGGBB, stands for.
using MaskColors = std::map<std::uint64_t, std::size_t>;

// The mask with its classes numbered as in a legend of `named` lines: a listed colour gets the value of its class, and
// 255 becomes 1 where it is the foreground of a binary mask. The result is for reading values, not for showing.
Mask with_class_values(Mask mask, std::size_t named, const MaskColors& colors);

}  // namespace augmill
