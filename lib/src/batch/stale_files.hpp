#pragma once

#include <set>
#include <string>
#include <vector>

#include "batch/output_paths.hpp"
#include "batch/overwrite_policy.hpp"
#include "batch/shard_outputs.hpp"

namespace augmill {

inline constexpr const char* edited_stale_file =
    "the file is no longer made, but was edited, so it is not deleted; delete it, or move it out of OUTPUT";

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

  // Counts the stale samples in tars. Returns the records of those that must stay, and so go into the new tars.
  std::vector<Record> prune_samples(Summary& summary) const;

  // Deletes the files that may be deleted, and reports and counts the others. Returns their records. `tars` are the
  // files that the TarPacker has made.
  std::vector<Record> prune_files(const std::set<std::string>& tars, Summary& summary) const;
};

}  // namespace augmill
