#include "loader/sequence_items.hpp"

#include <fmt/core.h>

namespace augmill {

std::shared_ptr<const GivenSample> SequenceItems::get(std::size_t index) const {
  State& state = state_.get();
  std::unique_lock lock{state.mutex};
  Entry& entry = state.entries[index];
  if (auto held = entry.in_use.lock()) return held;
  const std::stop_token stop = state.stop.get_token();
  lock.unlock();

  std::optional<GivenSample> given = stop.stop_requested() ? std::nullopt : sequence_.get(index, stop);
  if (!given) throw Interrupted{};
  auto sample = std::make_shared<const GivenSample>(std::move(*given));

  lock.lock();
  if (auto held = entry.in_use.lock()) return held;  // Another thread was quicker, and has begun to read that one.
  entry.in_use = sample;
  if (sequence_.is_constant && sample->image.bytes.empty() && sample->mask.bytes.empty()) entry.kept = sample;
  entry.path = sample->image.path;
  return sample;
}

std::string SequenceItems::describe(std::size_t index) const {
  State& state = state_.get();
  const std::scoped_lock lock{state.mutex};
  const std::string& path = state.entries[index].path;
  return path.empty() ? fmt::format("item {}", index) : fmt::format("item {} ({})", index, path);
}

SequenceItems::Interruption::Interruption(const SequenceItems* items) : items_(items) {
  if (items_ == nullptr) return;
  State& state = items_->state_.get();
  const std::scoped_lock lock{state.mutex};
  ++state.interruptions;
  state.stop.request_stop();
}

SequenceItems::Interruption::~Interruption() {
  if (items_ == nullptr) return;
  State& state = items_->state_.get();
  const std::scoped_lock lock{state.mutex};
  if (--state.interruptions == 0) state.stop = {};
}

}  // namespace augmill
