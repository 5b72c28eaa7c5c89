#pragma once

#include <filesystem>
#include <vector>

#include "pipeline/scan.hpp"
#include "storage/workspace.hpp"

namespace augmill {

// Lets the shards of a run scan INPUT once between them. The first stores its facts in OUTPUT. Each later one scans
// only its own images, and uses the stored facts if they are still true of those. Every image has a shard, so a change
// is always noticed, and `merge` refuses shards whose plans then differ.
class SharedScan {
 public:
  SharedScan(std::filesystem::path output, const RunOptions& options);

  // Does what `scan` does.
  std::vector<SampleFacts> load_or_scan(const SampleReader& reader, ScanNeeds needs, const ScanOptions& options);

  // Stores the facts for the other shards, if they are new.
  void store(const Workspace& workspace);

  // For when OUTPUT is whole.
  static void remove(OutputFolder& output);

 private:
  std::filesystem::path output_;
  Shard shard_;
  bool scan_only_;
  Bytes unstored_;
};

}  // namespace augmill
