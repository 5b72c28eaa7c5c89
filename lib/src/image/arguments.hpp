#pragma once

#include <opencv2/core/mat.hpp>

#include "augmill/error.hpp"

namespace augmill {

inline void require_argument(bool holds, const char* expectation) {
  if (!holds) throw UsageError{expectation};
}

inline void require_picture(const cv::Mat& picture) {
  require_argument(!picture.empty() && picture.dims == 2, "the picture must have rows and columns");
  require_argument((picture.depth() == CV_8U || picture.depth() == CV_32F) && picture.channels() <= 4,
                   "the picture must be 8-bit or float32, with 1 to 4 channels");
}

}  // namespace augmill
