#pragma once

#include <vector>

#include "annotation/annotations.hpp"

namespace augmill {

// What a mask shows, taken as objects.

// The objects of an image; or, where it has only masks, each connected area of the first.
std::vector<Object> objects_or_areas(const Annotations& annotations);

// Whether its values seem to number objects, not to name classes: they count up, and each is one area.
bool looks_like_instances(const Mask& mask);

}  // namespace augmill
