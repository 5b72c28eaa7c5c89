#pragma once

#include "annotation/annotations.hpp"

namespace augmill {

// What a mirror does to labels, besides moving them.

// Swaps its keypoints, and its class. Throws InputError if nothing says which keypoints are left and right.
void mirror_object(Object& object, const Annotations& annotations);

void mirror_classes(Annotations& annotations);

// Throws InputError unless the values of the classes that swap are known.
void require_mask_values(const MirrorPairs& pairs);

void mirror_values(Mask& mask, const MirrorPairs& pairs);

}  // namespace augmill
