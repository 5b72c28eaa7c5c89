#include "util/parallel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <system_error>
#include <vector>

#include "augmill/error.hpp"

namespace augmill {

void run_workers(int jobs, const std::function<void(int worker)>& work, const std::function<void()>& cancel,
                 const std::function<void()>& tick) {
  const auto work_or_cancel = [&](int worker) {
    try {
      work(worker);
    } catch (...) {
      cancel();
      throw;
    }
  };
  const auto start = [&](int worker) {
    try {
      return std::async(std::launch::async, work_or_cancel, worker);
    } catch (const std::system_error& error) {
      throw EnvironmentError{Diagnostic{.message = fmt::format("cannot start job {}: {}", worker + 1, error.what()),
                                        .hint = "Ask for fewer jobs with --jobs."}};
    }
  };

  std::vector<std::future<void>> workers;  // Destroying one waits for it.
  workers.reserve(static_cast<std::size_t>(jobs));
  try {
    for (int worker = 0; worker < jobs; ++worker) workers.push_back(start(worker));
    for (std::future<void>& worker : workers) {
      while (tick && worker.wait_for(std::chrono::milliseconds{100}) == std::future_status::timeout) tick();
      worker.get();
    }
  } catch (...) {
    cancel();
    throw;
  }
}

void for_each_index(std::size_t count, int jobs, const std::function<void(std::size_t index, int worker)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_indexes = [&](int worker) {
    for (std::size_t index = next++; index < count; index = next++) work(index, worker);
  };
  run_workers(static_cast<int>(std::min<std::size_t>(count, jobs)), take_indexes, [&] { next = count; });
}

}  // namespace augmill
