#pragma once

#include <opencv2/core/mat.hpp>

#include "labels/image_labels.hpp"

namespace augmill::preview {

// Draws the labels of an image of `size` on a copy of it that may be smaller or larger.
void draw_overlay(const labels::Overlay& overlay, Size size, cv::Mat3b& canvas);

}  // namespace augmill::preview
