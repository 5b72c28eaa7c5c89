#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>

#include "image/pixels.hpp"
#include "util/bytes.hpp"

// What an image looks like, in a few numbers. The arithmetic is in integers, so every processor gives the same results.

namespace augmill {

// An image in gray, reduced by a power of two. Its last row and column may cover less than the others.
struct ReducedImage {
  cv::Mat1b gray;
  Size original;
  int reduction = 1;
};

// The power of two that brings the shorter side under 320 pixels.
int reduction_for(Size original);

// `pixels` have been reduced by `decoded_reduction` already, which is at most `reduction_for(original)`.
ReducedImage reduce_to_gray(Pixels pixels, int decoded_reduction, Size original);

// The mean gray level of each of 32x32 cells, whatever the image's aspect ratio.
struct Thumbnail {
  static constexpr int side = 32, area = side * side;

  Bytes cells;                              // Stretched to 0..255. Empty if the image is too flat to be compared.
  std::uint8_t darkest = 0, brightest = 0;  // The levels that were stretched.
};

Thumbnail make_thumbnail(const ReducedImage& image);

struct Quality {
  std::uint8_t sharpness = 255;   // Of the sharpest part. A photograph has about 100, and a blurred one under 25.
  std::uint8_t highlights = 255;  // The 99th percentile of the gray levels.
  std::uint8_t mean = 0;
  bool is_blank = false;
  bool is_washed_out = false;  // It has no shadows.
  bool is_clipped = false;     // Much of it is white.
};

// Gray alone cannot tell a blank image from colours of one brightness, or clipped highlights from a white background.
// So where `is_blank` or `is_clipped` is set, `confirm_in_color` must follow.
Quality measure_quality(const cv::Mat1b& gray);
void confirm_in_color(Quality& quality, Pixels pixels);

}  // namespace augmill
