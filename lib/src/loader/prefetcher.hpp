#pragma once

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "loader/pending_batch.hpp"

namespace augmill {

// What an Epoch makes.
struct BatchSchedule {
  std::vector<OutputId> outputs;
  std::size_t batch_size = 1;
  int jobs = 1;
  bool refills = false;  // A batch that loses all its images gets other images.
};

// The workers take one output at a time, in order, and stop a few batches ahead of the consumer.
class Prefetcher {
 public:
  Prefetcher(std::shared_ptr<const LoaderPlan> plan, BatchSchedule schedule);
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher() { stop_workers(); }

  // A child process has none of the threads.
  [[nodiscard]] bool is_inherited() const { return ::getpid() != process_; }

  bool wait_for(std::chrono::milliseconds time);
  std::optional<Batch> next();

 private:
  struct Pending {
    Pending(const LoaderPlan& plan, std::span<const OutputId> outputs)
        : batch(plan, outputs), missing(outputs.size()) {}

    PendingBatch batch;
    std::size_t missing;
  };

  void require_own_process() const;
  [[nodiscard]] std::span<const OutputId> batch_from(std::size_t first) const;
  [[nodiscard]] bool is_ready() const;
  [[nodiscard]] Batch refill(std::span<const OutputId> lost, const Batch& empty) const;
  void work(const std::stop_token& stop);
  void stop_workers();

  std::shared_ptr<const LoaderPlan> plan_;
  BatchSchedule schedule_;
  pid_t process_ = ::getpid();

  std::mutex mutex_;
  std::condition_variable_any room_;
  std::condition_variable made_;
  std::size_t started_ = 0, taken_ = 0;
  std::map<std::size_t, Pending> pending_;  // By its first output.
  std::exception_ptr failure_;
  std::vector<std::jthread> workers_;
};

}  // namespace augmill
