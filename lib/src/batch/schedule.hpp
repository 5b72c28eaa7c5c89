#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "batch/shared_input.hpp"
#include "batch/task.hpp"

namespace augmill {

// Tasks of one sample, for one worker.
struct Assignment {
  std::vector<Task> tasks;  // None when all is done.
  std::shared_ptr<SharedInput> input;
};

// Deals tasks to the workers. The copies and tiles of an image stay together, to share its decoding, unless they are so
// many that other workers would stand idle. The workers then share the one decoding of a tiled image.
class Schedule {
 public:
  Schedule(std::span<const Task> tasks, std::size_t slots, int jobs)
      : tasks_(tasks), left_(static_cast<std::int64_t>(slots)), jobs_(jobs), least_(std::min(fair_share(), few)) {}

  Assignment next() {
    const std::scoped_lock lock{mutex_};
    if (tasks_.empty()) return {};
    const OutputId first = tasks_.front().outputs.first;
    const auto goes_on = [&] {
      return first.tile && !tasks_.empty() && tasks_.front().outputs.first.sample == first.sample;
    };
    Assignment assignment{.input = tiled_ ? tiled_ : std::make_shared<SharedInput>()};
    std::int64_t room = std::max(fair_share(), least_);
    do {
      room -= assignment.tasks.emplace_back(take(std::min(room, many))).outputs.size();
    } while (room > 0 && goes_on());
    tiled_ = goes_on() ? assignment.input : nullptr;
    return assignment;
  }

  // Deals no more, and lets go of the image in hand, for whose memory a worker may be waiting.
  void close() {
    const std::scoped_lock lock{mutex_};
    tasks_ = {};
    tiled_.reset();
  }

 private:
  static constexpr std::int64_t few = 8;    // For fewer copies, a second decoding costs more than the idle time.
  static constexpr std::int64_t many = 64;  // For more, it costs next to nothing, and their Plans take memory.

  [[nodiscard]] std::int64_t fair_share() const { return (left_ + jobs_ - 1) / jobs_; }

  Task take(std::int64_t most) {
    Task rest = tasks_.front();
    rest.take(dealt_);
    const Task task = rest.take(static_cast<int>(std::min<std::int64_t>(rest.outputs.size(), most)));
    dealt_ += task.outputs.size();
    left_ -= task.outputs.size();
    if (rest.outputs.size() == 0) {
      tasks_ = tasks_.subspan(1);
      dealt_ = 0;
    }
    return task;
  }

  std::mutex mutex_;
  std::span<const Task> tasks_;
  int dealt_ = 0;                       // Copies of the first task.
  std::shared_ptr<SharedInput> tiled_;  // The image of the first task, if some of its tiles have been dealt.
  std::int64_t left_, jobs_, least_;
};

}  // namespace augmill
