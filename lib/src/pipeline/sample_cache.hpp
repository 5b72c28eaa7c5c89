#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "pipeline/loaded_sample.hpp"
#include "util/cache_budget.hpp"
#include "util/per_process.hpp"

namespace augmill {

struct CacheLimits {
  static constexpr std::int64_t most_recent_bytes = 512 << 20;

  // For the tiled or mixed samples that were used last, since the next outputs need them too.
  std::int64_t recent_bytes = most_recent_bytes;
  // For samples that stay from one epoch to the next. Each process calls it once. Without it, no sample stays.
  std::function<std::unique_ptr<CacheBudget>()> make_budget;
};

// Keeps loaded samples. It changes how long an output takes, and never what the output is: a sample whose files have
// changed is read again. Its members may be called from many threads at once, and in a forked child, where the cache
// starts empty.
class SampleCache {
 public:
  SampleCache(const SampleReader& reader, CacheLimits limits) : reader_(reader), limits_(std::move(limits)) {}

  // A sample that is tiled or mixed `is_shared`. Throws InputError.
  [[nodiscard]] std::shared_ptr<const LoadedSample> load(std::size_t sample, bool is_shared = true) const;

  // Null if the sample's file, pixels or labels cannot be read. Unchanged files are decoded for this check only once.
  [[nodiscard]] std::shared_ptr<const LoadedSample> try_load(std::size_t sample) const;

  // Why `try_load` has failed, by sample.
  [[nodiscard]] std::map<std::size_t, std::string> failures() const;

 private:
  struct Entry {
    std::uint64_t stamp = 0;
    std::mutex mutex;
    std::shared_ptr<const LoadedSample> loaded;
    std::int64_t recent_bytes = 0;
    std::optional<std::list<std::size_t>::iterator> use;  // Nothing once the budget has taken it.
  };

  struct State {
    std::shared_ptr<Entry> find_or_add(std::size_t sample, std::uint64_t stamp);
    void erase(std::size_t sample);

    std::mutex mutex;
    std::unique_ptr<CacheBudget> budget;  // Before the entries, which have reservations.
    std::unordered_map<std::size_t, std::shared_ptr<Entry>> entries;
    std::list<std::size_t> uses;  // The latest first.
    std::int64_t recent_bytes = 0;
    std::unordered_map<std::size_t, std::uint64_t> checked;  // The stamp that each sample had in `try_load`.
    std::map<std::size_t, std::string> failures;
  };

  [[nodiscard]] std::shared_ptr<const LoadedSample> load_stamped(State& state, std::size_t sample, std::uint64_t stamp,
                                                                 bool is_shared) const;

  const SampleReader& reader_;
  CacheLimits limits_;
  PerProcess<State> state_;
};

}  // namespace augmill
