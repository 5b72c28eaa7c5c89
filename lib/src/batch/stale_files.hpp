#pragma once

#include <vector>

#include "batch/output_paths.hpp"
#include "batch/overwrite_policy.hpp"
#include "batch/shard_outputs.hpp"

namespace augmill {

// The files that earlier runs wrote, and that a finished run has not made.
struct StaleFiles {
  const OutputLayout& layout;
  const OutputPaths& paths;
  const ShardOutputs& outputs;
  const History& history;
  const Journal& journal;
  OutputFolder& output;
  InputsInOutput& inputs;
  const RunOptions& options;
  Reporter& reporter;

  // Deletes those that may be deleted, and reports and counts the others. Returns their records, sorted by input.
  std::vector<Record> prune(Summary& summary) const;
};

}  // namespace augmill
