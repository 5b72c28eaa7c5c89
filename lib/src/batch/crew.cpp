#include "batch/crew.hpp"

#include <fmt/core.h>

#include <chrono>
#include <future>
#include <system_error>
#include <vector>

#include "batch/schedule.hpp"

namespace augmill {
namespace {

Totals take_tasks(Shop& shop, Schedule& schedule, int number) {
  try {
    Worker worker{shop, number};
    for (auto task = schedule.next(); task && !shop.stop.stop_requested(); task = schedule.next()) worker.work(*task);
    return {worker.tally(), worker.objects()};
  } catch (...) {
    shop.stop.request_stop();
    throw;
  }
}

std::future<Totals> start_worker(Shop& shop, Schedule& schedule, int number) {
  try {
    return std::async(std::launch::async, take_tasks, std::ref(shop), std::ref(schedule), number);
  } catch (const std::system_error& error) {
    throw EnvironmentError{fmt::format("cannot start job {}: {}\n  ask for fewer jobs", number + 1, error.what())};
  }
}

}  // namespace

Totals work_through(Shop& shop, int jobs) {
  const std::stop_callback forward_stop{shop.options.stop, [&] { shop.stop.request_stop(); }};
  Schedule schedule{shop.layout.tasks(), shop.layout.slots(), jobs};
  std::vector<std::future<Totals>> workers;  // Destroying one waits for it.
  workers.reserve(static_cast<std::size_t>(jobs));
  try {
    for (int number = 0; number < jobs; ++number) workers.push_back(start_worker(shop, schedule, number));
    Totals all;
    for (std::future<Totals>& worker : workers) {
      while (worker.wait_for(std::chrono::milliseconds{100}) == std::future_status::timeout)
        shop.reporter.report_progress();
      const Totals totals = worker.get();
      all.tally += totals.tally;
      for (const auto& [fate, count] : totals.objects) all.objects[fate] += count;
    }
    shop.reporter.report_progress();
    return all;
  } catch (...) {
    shop.stop.request_stop();
    throw;
  }
}

}  // namespace augmill
