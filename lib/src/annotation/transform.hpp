#pragma once

#include "annotation/annotations.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

// The annotations of the image that a Plan makes. Throws InputError if keypoints are mirrored that have no flip index,
// or if a mask cannot hold its fill.
Annotations transform(Annotations annotations, const SampledPlan& sampled, const LabelRules& rules);

// The annotations without the objects that lie wholly outside a part of the EXIF-oriented image, which count as never
// read. What was dropped or repaired on reading is counted only if `keeps_counts`, so that one tile of many reports it.
Annotations touching(const Annotations& annotations, Rect part, bool keeps_counts);

}  // namespace augmill
