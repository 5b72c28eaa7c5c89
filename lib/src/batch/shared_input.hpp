#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <optional>

#include "pipeline/loaded_sample.hpp"
#include "util/memory_budget.hpp"

namespace augmill {

// A sample that is loaded by the first worker to need it, and holds its part of the memory budget while it lasts.
// Several workers share one only for the tiles of an image.
class SharedInput {
 public:
  // Every call gives what the first did, or throws what it did.
  std::shared_ptr<const LoadedSample> get(MemoryBudget& budget, const SampleReader& reader, const Sample& sample,
                                          StageStats& stats) {
    const std::scoped_lock lock{mutex_};
    if (failure_) std::rethrow_exception(failure_);
    if (input_) return input_;
    file_lease_.emplace(budget, image_file_size(sample));
    try {
      const Stopwatch stopwatch{stats, "read"};
      input_ = std::make_shared<const LoadedSample>(reader, sample);
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
    return input_;
  }

  // For the decoded image, which the tiles share. Only the first call leases.
  void hold_pixels(MemoryBudget& budget, std::int64_t bytes) {
    const std::scoped_lock lock{mutex_};
    if (!pixel_lease_) pixel_lease_.emplace(budget, bytes);
  }

 private:
  std::mutex mutex_;
  std::optional<MemoryBudget::Lease> file_lease_, pixel_lease_;
  std::shared_ptr<const LoadedSample> input_;
  std::exception_ptr failure_;
};

}  // namespace augmill
