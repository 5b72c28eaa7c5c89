#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "batch/task.hpp"

namespace augmill {

// Deals tasks to the workers. The copies of an image stay together, to share its decoding, unless they are so many
// that other workers would stand idle.
class Schedule {
 public:
  Schedule(std::span<const Task> tasks, std::size_t slots, int jobs)
      : tasks_(tasks), left_(static_cast<std::int64_t>(slots)), jobs_(jobs), least_(std::min(fair_share(), few)) {}

  std::optional<Task> next() {
    const std::scoped_lock lock{mutex_};
    if (tasks_.empty()) return std::nullopt;
    Task rest = tasks_.front();
    rest.take(dealt_);
    const Task task =
        rest.take(std::min(rest.outputs.size(), static_cast<int>(std::clamp(fair_share(), least_, many))));
    dealt_ += task.outputs.size();
    left_ -= task.outputs.size();
    if (rest.outputs.size() == 0) {
      tasks_ = tasks_.subspan(1);
      dealt_ = 0;
    }
    return task;
  }

 private:
  static constexpr std::int64_t few = 8;    // For fewer copies, a second decoding costs more than the idle time.
  static constexpr std::int64_t many = 64;  // For more, it costs next to nothing, and their Plans take memory.

  [[nodiscard]] std::int64_t fair_share() const { return (left_ + jobs_ - 1) / jobs_; }

  std::mutex mutex_;
  std::span<const Task> tasks_;
  int dealt_ = 0;  // Copies of the first task.
  std::int64_t left_, jobs_, least_;
};

}  // namespace augmill
