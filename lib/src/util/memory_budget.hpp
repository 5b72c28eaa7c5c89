#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace augmill {

// Bytes that the workers share. They are served in turn, so small requests cannot starve a large one; one that is
// larger than the whole budget waits until it is alone.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::int64_t bytes) : total_(bytes), free_(bytes) {}

  class Lease {
   public:
    Lease(MemoryBudget& budget, std::int64_t bytes) : budget_(budget), bytes_(std::min(bytes, budget.total_)) {
      std::unique_lock lock{budget_.mutex_};
      const std::uint64_t ticket = budget_.next_ticket_++;
      budget_.changed_.wait(lock, [&] { return ticket == budget_.serving_ && bytes_ <= budget_.free_; });
      budget_.free_ -= bytes_;
      ++budget_.serving_;
      budget_.changed_.notify_all();
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
      const std::scoped_lock lock{budget_.mutex_};
      budget_.free_ += bytes_;
      budget_.changed_.notify_all();
    }

   private:
    MemoryBudget& budget_;
    std::int64_t bytes_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::int64_t total_, free_;
  std::uint64_t next_ticket_ = 0, serving_ = 0;
};

}  // namespace augmill
