#pragma once

#include <opencv2/core.hpp>

#include "annotation/annotations.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

// The pixels of its place that a paste covers: 255 or 0.
cv::Mat1b coverage_of(const Paste& paste);

// Cuts what the paste covers from an image's labels, and adds those of the partner, which are as its plan leaves them.
// An object that is all covered is left with a visibility of 0. Throws InputError if the masks are not alike.
void paste_labels(Annotations& annotations, const Paste& paste, Annotations partner, const LabelRules& rules);

}  // namespace augmill
