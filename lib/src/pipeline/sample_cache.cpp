#include "pipeline/sample_cache.hpp"

#include "augmill/error.hpp"
#include "pipeline/shared_sample.hpp"

namespace augmill {

SampleCache::SampleCache(const DatasetPlan& plan, std::int64_t capacity)
    : plan_(plan), capacity_(capacity), is_sound_(plan.samples().size()) {}

std::shared_ptr<const SharedSample> SampleCache::load(std::size_t sample) {
  constexpr std::size_t most_entries = 256;  // Several times the neighbours of one image.
  std::unique_lock lock{mutex_};
  std::shared_ptr<Entry>& place = entries_[sample];
  if (!place) (place = std::make_shared<Entry>())->use = uses_.insert(uses_.begin(), sample);
  const std::shared_ptr<Entry> entry = place;
  uses_.splice(uses_.begin(), uses_, entry->use);
  lock.unlock();

  const std::scoped_lock loading{entry->mutex};
  if (entry->loaded) return entry->loaded;
  entry->loaded = load_once(sample);

  lock.lock();
  if (const auto found = entries_.find(sample); found != entries_.end() && found->second == entry)
    held_ += entry->bytes = entry->loaded->bytes();
  for (; uses_.size() > 1 && (held_ > capacity_ || uses_.size() > most_entries); uses_.pop_back())
    held_ -= entries_.extract(uses_.back()).mapped()->bytes;
  return entry->loaded;
}

std::shared_ptr<const SharedSample> SampleCache::load_once(std::size_t sample) {
  return std::make_shared<const SharedSample>(plan_, plan_.samples()[sample], renderers_);
}

std::shared_ptr<const SharedSample> SampleCache::load_if_sound(std::size_t sample) {
  std::unique_lock lock{mutex_};
  if (failures_.contains(sample)) return nullptr;
  const bool is_known = is_sound_[sample];
  lock.unlock();
  if (is_known) return load(sample);
  try {
    auto loaded = load(sample);
    loaded->verify();
    lock.lock();
    is_sound_[sample] = true;
    return loaded;
  } catch (const InputError& error) {
    lock.lock();
    failures_.emplace(sample, error.what());
    return nullptr;
  }
}

std::map<std::size_t, std::string> SampleCache::failures() {
  const std::scoped_lock lock{mutex_};
  return failures_;
}

}  // namespace augmill
