#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "augmill/run.hpp"

namespace augmill {

struct Merged {
  int shards = 0;  ///< The number of shards, or 0 if there was nothing to merge.
  std::int64_t outputs = 0;
  std::vector<Failure> failures;  ///< The failures that the shards recorded.
};

struct MergeOptions {
  bool overwrite = false;  ///< Replace an index, such as annotations.json, that augmill did not write.
};

/// Combines the shards in `folder` into the result of a single run. Throws UsageError if a shard is missing or
/// unfinished, or if the shards do not belong together.
Merged merge_shards(const std::filesystem::path& folder, const MergeOptions& options = {});

}  // namespace augmill
