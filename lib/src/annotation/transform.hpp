#pragma once

#include "annotation/annotations.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

// The annotations of the image that a Plan makes. Throws InputError if keypoints are mirrored that have no flip index,
// or if a mask cannot hold its fill.
Annotations transform(Annotations annotations, const SampledPlan& sampled, const LabelRules& rules);

}  // namespace augmill
