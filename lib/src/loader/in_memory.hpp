#pragma once

#include <opencv2/core/mat.hpp>

#include "annotation/annotations.hpp"
#include "augmill/labels.hpp"
#include "pipeline/output_maker.hpp"

// An output as a caller's own program takes it: pixels, and public labels.

namespace augmill {

// The result is valid only during the call of `take`. Throws InputError.
void render_pixels(OutputMaker& maker, const InputImage& input, const PlannedOutput& output,
                   const ResultCallback& take);

// Categories are known by their ids. Adds a warning to the annotations for what Labels cannot hold.
Labels to_labels(Annotations& annotations, const Categories& categories);

MaskLayer to_mask_layer(const cv::Mat& values);

}  // namespace augmill
