#pragma once

#include <opencv2/core/mat.hpp>

#include "augmill/error.hpp"

namespace augmill {

inline void require_argument(bool holds, const char* expectation) {
  if (!holds) throw UsageError{expectation};
}

inline void require_image(const cv::Mat& image) {
  require_argument(!image.empty() && image.dims == 2, "the image must have rows and columns");
  require_argument((image.depth() == CV_8U || image.depth() == CV_32F) && image.channels() <= 4,
                   "the image must be 8-bit or float32, with 1 to 4 channels");
}

}  // namespace augmill
