#pragma once

#include <opencv2/core/mat.hpp>

#include "annotation/annotations.hpp"

namespace augmill::preview {

// Draws the labels of an image on a copy of it that may be smaller or larger.
void draw_overlay(const Annotations& annotations, cv::Mat3b& canvas);

}  // namespace augmill::preview
