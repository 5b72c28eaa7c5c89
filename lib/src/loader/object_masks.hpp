#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "annotation/object.hpp"
#include "augmill/loader.hpp"

namespace augmill {

// Draws BatchItem::object_masks for an image of this size. For an index mask, it also sorts the objects.
// A pixel of a mask belongs to an object if its centre does.
cv::Mat draw_object_masks(std::vector<Object>& objects, Size size, ObjectMasks form, int stride);

}  // namespace augmill
