#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

namespace augmill {

// The bytes that a cache may hold. Nothing is evicted to make room: a shuffled epoch visits each image once, so the
// image that was used longest ago is no less likely to come next. Its members may be called from many threads at once.
class CacheBudget {
 public:
  // Other programs and other loaders take memory too, so the budget also ends once `spare_memory` returns less than
  // is asked for.
  CacheBudget(std::int64_t bytes, std::function<std::int64_t()> spare_memory)
      : left_(bytes), spare_memory_(std::move(spare_memory)) {}

  struct Release {
    std::int64_t bytes;
    void operator()(CacheBudget* budget) const;
  };
  // Gives its bytes back when it is destroyed. The budget outlives it.
  using Reservation = std::unique_ptr<CacheBudget, Release>;

  // Null if there is no room.
  [[nodiscard]] Reservation reserve(std::int64_t bytes);

 private:
  std::mutex mutex_;
  std::int64_t left_;
  std::int64_t unchecked_ = 0;  // What may be reserved before `spare_memory_` is called again.
  std::function<std::int64_t()> spare_memory_;
};

}  // namespace augmill
