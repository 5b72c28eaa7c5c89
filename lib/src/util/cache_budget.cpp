#include "util/cache_budget.hpp"

#include <algorithm>

namespace augmill {

CacheBudget::Reservation CacheBudget::reserve(std::int64_t bytes) {
  constexpr std::int64_t bytes_between_checks = 32 << 20;  // A check reads several files.
  const std::scoped_lock lock{mutex_};
  if (bytes <= left_ && bytes > unchecked_) {
    left_ = std::min(left_, spare_memory_());
    unchecked_ = bytes_between_checks;
  }
  if (bytes > left_) return {};
  left_ -= bytes;
  unchecked_ -= bytes;
  return {this, Release{bytes}};
}

void CacheBudget::Release::operator()(CacheBudget* budget) const {
  const std::scoped_lock lock{budget->mutex_};
  budget->left_ += bytes;
}

}  // namespace augmill
