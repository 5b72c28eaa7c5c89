#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "augmill/run.hpp"

namespace augmill {

struct Merged {
  int shards = 0;  ///< 0 if the folder was whole already.
  std::int64_t outputs = 0;
  std::vector<Failure> failures;  ///< Those that the shards recorded.
};

struct MergeOptions {
  bool overwrite = false;  ///< Replace an index, such as annotations.json, that augmill did not write.
};

/// Turns the shards in `folder` into what a single run would have left there. Throws UsageError if one is missing or
/// unfinished, or if they do not belong together.
Merged merge_shards(const std::filesystem::path& folder, const MergeOptions& options = {});

}  // namespace augmill
