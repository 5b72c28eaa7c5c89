#include "loader/prefetcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "augmill/error.hpp"

namespace augmill {

Prefetcher::Prefetcher(std::shared_ptr<const LoaderPlan> plan, BatchSchedule schedule)
    : plan_(std::move(plan)), schedule_(std::move(schedule)) {
  if (const auto& items = plan_->sequence()) items->begin_epoch();
  try {
    while (workers_.size() < std::min<std::size_t>(schedule_.jobs, schedule_.outputs.size()))
      workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  } catch (const std::system_error& error) {
    stop_workers();
    throw EnvironmentError{std::string{"the loader's threads cannot be started: "} + error.what()};
  }
}

void Prefetcher::stop_workers() {
  for (std::jthread& worker : workers_) worker.request_stop();
  const SequenceItems::Interruption interruption{plan_->sequence().get()};
  workers_.clear();
}

bool Prefetcher::wait_for(std::chrono::milliseconds time) {
  require_own_process();
  std::unique_lock lock{mutex_};
  return made_.wait_for(lock, time, [&] { return is_ready(); });
}

std::optional<Batch> Prefetcher::next() {
  require_own_process();
  std::unique_lock lock{mutex_};
  made_.wait(lock, [&] { return is_ready(); });
  if (failure_) std::rethrow_exception(failure_);
  if (taken_ == schedule_.outputs.size()) return std::nullopt;
  const auto node = pending_.extract(taken_);
  const std::span outputs = batch_from(taken_);
  taken_ += outputs.size();
  lock.unlock();
  room_.notify_all();
  Batch batch = std::move(node.mapped().batch).finish();
  if (batch.items.empty() && schedule_.refills) return refill(outputs, batch);
  return batch;
}

// The other images depend only on the lost ones, so a resumed epoch gets the same.
Batch Prefetcher::refill(std::span<const OutputId> lost, const Batch& empty) const {
  constexpr std::int64_t most_tries = 1000;
  const std::int64_t total = plan_->total_images();
  const auto start = static_cast<std::int64_t>(RandomKey{lost.front().sample}.with("refill").bits() % total);
  OutputMaker maker{plan_->recipe()};
  std::vector<OutputId> others(std::min<std::size_t>(lost.size(), total));
  for (std::int64_t tries = 0; tries < std::min(total, most_tries);) {
    for (OutputId& id : others) id = plan_->output_at((start + tries++) % total, lost.front().epoch.value());
    PendingBatch pending{*plan_, others};
    for (std::size_t index = 0; index < others.size(); ++index) pending.make(index, maker, {});
    Batch batch = std::move(pending).finish();
    batch.skipped = empty.skipped;
    if (!batch.items.empty()) return batch;
  }
  const Failure& first = empty.skipped.front();
  throw InputError{Diagnostic{
      .file = first.input,
      .message = fmt::format("{}, and no readable image was found to take its place in the batch", first.error)}};
}

void Prefetcher::require_own_process() const {
  if (is_inherited())
    throw UsageError{
        Diagnostic{.message = "this epoch was begun by another process", .hint = "Begin an epoch after the fork."}};
}

std::span<const OutputId> Prefetcher::batch_from(std::size_t first) const {
  return std::span{schedule_.outputs}.subspan(first, std::min(schedule_.batch_size, schedule_.outputs.size() - first));
}

bool Prefetcher::is_ready() const {
  const auto first = pending_.find(taken_);
  return failure_ || taken_ == schedule_.outputs.size() || (first != pending_.end() && first->second.missing == 0);
}

void Prefetcher::work(const std::stop_token& stop) try {
  const std::size_t count = schedule_.outputs.size();
  const std::size_t lead = std::max(plan_->lead(schedule_.jobs), schedule_.batch_size);
  OutputMaker maker{plan_->recipe()};
  std::unique_lock lock{mutex_};
  while (room_.wait(lock, stop, [&] { return started_ < taken_ + lead || started_ == count; }) &&
         !stop.stop_requested() && started_ < count) {
    const std::size_t index = started_ % schedule_.batch_size, first = started_++ - index;
    Pending& pending = pending_.try_emplace(first, *plan_, batch_from(first)).first->second;
    lock.unlock();
    pending.batch.make(index, maker, stop);
    lock.lock();
    if (--pending.missing == 0) made_.notify_all();
  }
} catch (...) {
  const std::scoped_lock lock{mutex_};
  failure_ = std::current_exception();
  made_.notify_all();
}

}  // namespace augmill
