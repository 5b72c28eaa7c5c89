#include "loader/sequence_items.hpp"

#include <fmt/core.h>

#include <filesystem>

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
  const std::uint64_t files = stamp_of_file(sample->image.path) + stamp_of_file(sample->mask.path);

  lock.lock();
  if (auto held = entry.in_use.lock()) return held;  // Another thread was quicker, and has begun to read that one.
  entry.in_use = sample;
  if (sequence_.is_constant && sample->image.bytes.empty() && sample->mask.bytes.empty()) entry.kept = sample;
  entry.path = sample->image.path;
  entry.mask_path = sample->mask.path;
  if (!entry.first_stamp) entry.first_stamp = files;
  return sample;
}

// The paths are unknown until a sample is first given, so its stamp counts from then, and begins at 0.
std::uint64_t SequenceItems::stamp(std::size_t index) const {
  if (!sequence_.is_constant) return epochs_begun_.load();
  State& state = state_.get();
  std::unique_lock lock{state.mutex};
  const Entry entry = state.entries[index];
  lock.unlock();
  return stamp_of_file(entry.path) + stamp_of_file(entry.mask_path) - entry.first_stamp.value_or(0);
}

std::uint64_t SequenceItems::stamp_of_file(const std::string& path) const {
  return path.empty() ? 0 : disk_.stamp(std::filesystem::absolute(path).native());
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
