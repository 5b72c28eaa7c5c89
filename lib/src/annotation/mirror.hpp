#pragma once

#include "annotation/annotations.hpp"

namespace augmill {

// What a mirror does to labels, besides moving them.

// Swaps its keypoints, and its class. Throws InputError if nothing says which keypoints are left and right.
void mirror_object(Object& object, Annotations& annotations);

void mirror_classes(Annotations& annotations);

void mirror_values(Mask& mask, const MirrorPairs& pairs);

}  // namespace augmill
