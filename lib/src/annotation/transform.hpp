#pragma once

#include "annotation/annotations.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

// The annotations of the image that a Plan makes. Throws InputError if keypoints are mirrored that have no flip index,
// or if a mask cannot hold its fill.
Annotations transform(Annotations annotations, const SampledPlan& sampled, const LabelRules& rules);

// How much of the output shows each class of whole images, by area and opacity. With one class an image, they sum to 1.
ClassWeights class_weights(const Annotations& annotations, const SampledPlan& sampled);

// The annotations without the objects that lie wholly outside a part of the EXIF-oriented image, which count as never
// read. What was dropped or repaired on reading is counted only if `keeps_counts`, so that one tile of many reports it.
Annotations objects_in_rect(const Annotations& annotations, Rect part, bool keeps_counts);

}  // namespace augmill
