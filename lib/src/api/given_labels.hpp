#pragma once

#include "annotation/annotations.hpp"
#include "augmill/labels.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

// A caller's labels as annotations.
struct GivenLabels {
  Annotations annotations;
  Annotations points;  // The objects that have keypoints alone, each as large as the image.
};

// Throws UsageError for labels that mean nothing, or if the recipe names a class that the schema lacks.
GivenLabels read_given(const Labels& labels, const LabelSchema& schema, Size size, const Recipe& recipe);

}  // namespace augmill
