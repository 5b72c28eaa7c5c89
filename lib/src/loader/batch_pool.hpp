#pragma once

#include <deque>
#include <mutex>
#include <opencv2/core/mat.hpp>

#include "image/image.hpp"
#include "util/per_process.hpp"

namespace augmill {

// Reuses the memory of batches. Fresh memory is faulted in page by page, which takes longer than filling it.
// It may be used from many threads at once, and in a forked child.
class BatchPool {
 public:
  explicit BatchPool(std::size_t capacity) : capacity_(capacity) {}

  // An array of at least `count` items, whose contents are unspecified. It is reused once no other cv::Mat shares it.
  [[nodiscard]] cv::Mat take(int count, const TensorShape& shape) const;

 private:
  struct State {
    std::mutex mutex;
    std::deque<cv::Mat> arrays;  // The one that was taken last is last.
  };

  std::size_t capacity_;
  PerProcess<State> state_;
};

}  // namespace augmill
