#include "pipeline/sample_cache.hpp"

#include "augmill/error.hpp"

namespace augmill {

std::shared_ptr<SampleCache::Entry> SampleCache::State::find_or_add(std::size_t sample, std::uint64_t stamp) {
  if (const auto found = entries.find(sample); found != entries.end()) {
    if (const auto& entry = found->second; entry->stamp == stamp) {
      if (entry->use) uses.splice(uses.begin(), uses, *entry->use);
      return entry;
    }
    erase(sample);
  }
  auto entry = std::make_shared<Entry>();
  entry->stamp = stamp;
  entry->use = uses.insert(uses.begin(), sample);
  return entries[sample] = std::move(entry);
}

void SampleCache::State::erase(std::size_t sample) {
  const std::shared_ptr<Entry> entry = std::move(entries.extract(sample).mapped());
  recent_bytes -= entry->recent_bytes;
  if (entry->use) uses.erase(*entry->use);
}

std::shared_ptr<const LoadedSample> SampleCache::load(std::size_t sample, bool is_shared) const {
  const Sample& files = reader_.dataset.samples[sample];
  if (!is_shared && !limits_.make_budget) return std::make_shared<const LoadedSample>(reader_, files);
  return load_stamped(state_.get(), sample, files_stamp(files), is_shared);
}

// The stamp is taken before the files are read, so a change during the reading shows next time.
std::shared_ptr<const LoadedSample> SampleCache::load_stamped(State& state, std::size_t sample, std::uint64_t stamp,
                                                              bool is_shared) const {
  constexpr std::size_t most_entries = 256;  // Several times the neighbours of one image.
  // A tile's partners come from its own image and the two beside it. With fewer, each tile would decode an image.
  const std::size_t least_entries = reader_.recipe.tile ? 3 : 1;
  std::unique_lock lock{state.mutex};
  if (!state.budget && limits_.make_budget) state.budget = limits_.make_budget();
  const std::shared_ptr<Entry> entry = state.find_or_add(sample, stamp);
  lock.unlock();

  const std::scoped_lock loading{entry->mutex};
  if (entry->loaded) return entry->loaded;
  const auto loaded = std::make_shared<LoadedSample>(reader_, reader_.dataset.samples[sample]);
  const bool stays = state.budget && loaded->reserve(*state.budget, is_shared);
  const std::int64_t bytes = loaded->bytes(is_shared);
  entry->loaded = loaded;

  lock.lock();
  if (const auto found = state.entries.find(sample); found != state.entries.end() && found->second == entry) {
    if (stays && entry->use) {
      state.uses.erase(*entry->use);
      entry->use.reset();
    } else if (is_shared) {
      state.recent_bytes += entry->recent_bytes = bytes;
    } else {
      state.erase(sample);
    }
  }
  while (state.uses.size() > (state.recent_bytes > limits_.recent_bytes ? least_entries : most_entries))
    state.erase(state.uses.back());
  return entry->loaded;
}

std::shared_ptr<const LoadedSample> SampleCache::try_load(std::size_t sample) const {
  const std::uint64_t stamp = files_stamp(reader_.dataset.samples[sample]);
  State& state = state_.get();
  std::unique_lock lock{state.mutex};
  const auto checked = state.checked.find(sample);
  const bool is_checked = checked != state.checked.end() && checked->second == stamp;
  if (is_checked && state.failures.contains(sample)) return nullptr;
  lock.unlock();
  if (is_checked) return load_stamped(state, sample, stamp, true);
  try {
    auto loaded = load_stamped(state, sample, stamp, true);
    loaded->verify();
    lock.lock();
    state.checked[sample] = stamp;
    state.failures.erase(sample);
    return loaded;
  } catch (const InputError& error) {
    lock.lock();
    state.checked[sample] = stamp;
    state.failures[sample] = error.what();
    return nullptr;
  }
}

std::map<std::size_t, std::string> SampleCache::failures() const {
  State& state = state_.get();
  const std::scoped_lock lock{state.mutex};
  return state.failures;
}

}  // namespace augmill
