#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "augmill/run.hpp"

namespace augmill {

struct Merged {
  int shards = 0;  // 0 if the folder was whole already.
  std::int64_t outputs = 0;
  std::vector<Failure> failures;  // Those that the shards recorded.
};

// Turns the shards in `folder` into what a single run would have left there. Throws UsageError if one is missing or
// unfinished, or they do not belong together. `overwrite` allows replacing an index that augmill did not write.
Merged merge_shards(const std::filesystem::path& folder, bool overwrite);

}  // namespace augmill
