#pragma once

#include <opencv2/core/mat.hpp>

#include "image/window.hpp"
#include "pipeline/input_image.hpp"

namespace augmill::preview {

// Shows images of any samples on a screen: the first three channels, or the first of two, with alpha over a chequer.
class Display {
 public:
  // Deep samples are seen through a window on `original`. It stays, so that a change of brightness shows.
  explicit Display(const InputImage& original);

  [[nodiscard]] cv::Mat3b rgb_of(const Planes& image) const;

 private:
  SampleRange range_{0, 255};
};

}  // namespace augmill::preview
