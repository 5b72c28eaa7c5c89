#pragma once

#include <functional>
#include <opencv2/core/mat.hpp>

#include "annotation/annotations.hpp"
#include "augmill/labels.hpp"
#include "pipeline/output_maker.hpp"

// An output as a caller's own program takes it: an array, and public labels.

namespace augmill {

// The recipe, with the format that `render_array` needs of its OutputMaker's.
Recipe for_arrays(Recipe recipe);

// `array` has three dimensions and one channel, as a .npy would, and is valid only during the call. Throws InputError.
void render_array(OutputMaker& maker, const Recipe& recipe, const InputImage& image, const PlannedOutput& output,
                  const std::function<void(const cv::Mat& array, const RenderResult&)>& take);

// Categories are known by their ids. Adds a warning to the annotations for what Labels cannot hold.
Labels to_labels(Annotations& annotations, const Categories& categories);

MaskLayer to_mask_layer(const cv::Mat& values);

}  // namespace augmill
