#pragma once

#include <opencv2/core/mat.hpp>

#include "annotation/annotations.hpp"
#include "annotation/convert.hpp"
#include "augmill/labels.hpp"
#include "pipeline/output_maker.hpp"

// An output as a caller's own program takes it: pixels, and public labels.

namespace augmill {

// The result is valid only during the call of `take`. Throws InputError.
void render_pixels(OutputMaker& maker, const InputImage& input, const PlannedOutput& output,
                   const ResultCallback& take);

// What Labels can hold.
inline constexpr Capacity labels_capacity{
    .boxes = true, .polygons = true, .oriented_boxes = true, .keypoints = true, .crowds = true};

// Categories are known by their ids. Adds a warning to the annotations for what Labels cannot hold.
Labels to_labels(Annotations& annotations, const Categories& categories);

// An object without a box or a polygon is as large as the image. Throws UsageError for coordinates that mean nothing.
Object to_object(const LabelledObject& given, CategoryRef category, std::size_t record, Size size);

MaskLayer to_mask_layer(const cv::Mat& values);

}  // namespace augmill
