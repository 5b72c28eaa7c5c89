#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "cpu/renderer_pool.hpp"

namespace augmill {

class DatasetPlan;
class SharedSample;

// The samples that were used last. It changes how long an output takes, and never what it is.
// Its members may be called from many threads at once.
class SampleCache {
 public:
  SampleCache(const DatasetPlan& plan, std::int64_t capacity);

  // Throws InputError.
  std::shared_ptr<const SharedSample> load(std::size_t sample);

  // The same for a sample that nothing else will need, and that is not kept.
  std::shared_ptr<const SharedSample> load_once(std::size_t sample);

  // Null if its file, its pixels or its labels cannot be read. Each sample is decoded for that only once.
  std::shared_ptr<const SharedSample> load_if_sound(std::size_t sample);

  // The causes of those, by sample.
  std::map<std::size_t, std::string> failures();

 private:
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<const SharedSample> loaded;
    std::int64_t bytes = 0;
    std::list<std::size_t>::iterator use;
  };

  const DatasetPlan& plan_;
  std::int64_t capacity_;
  RendererPool renderers_;

  std::mutex mutex_;
  std::unordered_map<std::size_t, std::shared_ptr<Entry>> entries_;
  std::list<std::size_t> uses_;  // The latest first.
  std::int64_t held_ = 0;
  std::vector<bool> is_sound_;
  std::map<std::size_t, std::string> failures_;
};

}  // namespace augmill
