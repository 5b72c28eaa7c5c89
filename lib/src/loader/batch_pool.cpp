#include "loader/batch_pool.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <opencv2/core.hpp>

#include "augmill/error.hpp"

namespace augmill {

cv::Mat BatchPool::take(int count, const TensorShape& shape) const {
  const auto is_reusable = [&](const cv::Mat& array) {
    return std::atomic_ref{array.u->refcount}.load() == 1 && array.size[0] >= count &&
           TensorShape{{array.size[1], array.size[2], array.size[3]}, array.depth()} == shape;
  };
  State& state = state_.get();
  const std::scoped_lock lock{state.mutex};
  cv::Mat array;
  if (const auto found = std::ranges::find_if(state.arrays, is_reusable); found != state.arrays.end()) {
    array = *found;
    state.arrays.erase(found);
  } else {
    // An array that the caller keeps is forgotten here, and freed when the caller releases it.
    if (state.arrays.size() == capacity_) state.arrays.pop_front();
    const std::array sides{count, shape.sides[0], shape.sides[1], shape.sides[2]};
    try {
      array.create(sides.size(), sides.data(), shape.depth);
    } catch (const cv::Exception&) {
      throw EnvironmentError{Diagnostic{
          .message = fmt::format("there is not enough memory for a batch of the shape ({})", fmt::join(sides, ", ")),
          .hint = "Lower batch_size, or make the images smaller."}};
    }
  }
  return state.arrays.emplace_back(array);
}

}  // namespace augmill
