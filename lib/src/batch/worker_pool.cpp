#include "batch/worker_pool.hpp"

#include <fmt/core.h>

#include <chrono>
#include <future>
#include <system_error>
#include <vector>

#include "batch/schedule.hpp"

namespace augmill {
namespace {

Totals take_tasks(RunContext& context, Schedule& schedule, int number) {
  try {
    Worker worker{context, number};
    for (auto task = schedule.next(); task && !context.stop.stop_requested(); task = schedule.next())
      worker.work(*task);
    return {worker.stats(), worker.objects()};
  } catch (...) {
    context.stop.request_stop();
    throw;
  }
}

std::future<Totals> start_worker(RunContext& context, Schedule& schedule, int number) {
  try {
    return std::async(std::launch::async, take_tasks, std::ref(context), std::ref(schedule), number);
  } catch (const std::system_error& error) {
    throw EnvironmentError{fmt::format("cannot start job {}: {}\n  ask for fewer jobs", number + 1, error.what())};
  }
}

}  // namespace

Totals run_workers(RunContext& context, int jobs) {
  const std::stop_callback forward_stop{context.options.stop, [&] { context.stop.request_stop(); }};
  Schedule schedule{context.layout.tasks(), context.layout.slots(), jobs};
  std::vector<std::future<Totals>> workers;  // Destroying one waits for it.
  workers.reserve(static_cast<std::size_t>(jobs));
  try {
    for (int number = 0; number < jobs; ++number) workers.push_back(start_worker(context, schedule, number));
    Totals all;
    for (std::future<Totals>& worker : workers) {
      while (worker.wait_for(std::chrono::milliseconds{100}) == std::future_status::timeout)
        context.reporter.report_progress();
      const Totals totals = worker.get();
      all.stats += totals.stats;
      for (const auto& [fate, count] : totals.objects) all.objects[fate] += count;
    }
    context.reporter.report_progress();
    return all;
  } catch (...) {
    context.stop.request_stop();
    throw;
  }
}

}  // namespace augmill
