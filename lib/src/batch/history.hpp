#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "batch/journal.hpp"
#include "batch/manifest_reader.hpp"
#include "batch/reporter.hpp"
#include "pipeline/dataset_plan.hpp"

namespace augmill {

// Maps the hash of an output's path to the manifest record that lists the file.
struct RecordedFile {
  std::uint64_t path_hash = 0;
  JournalOffset line;
  std::uint64_t hash = 0;  // Of the bytes that were written; 0 if that is not known.
  bool is_intact = false;  // The file was seen to have them.
};

// Compares the inputs that the manifests list with those of INPUT, so that a wrong INPUT deletes nothing.
class EarlierInputs {
 public:
  EarlierInputs(const DatasetPlan& plan, OutputFolder& output) : plan_(plan), output_(output) {}

  void add(const Record& record);
  [[nodiscard]] bool shares_input() const { return shares_input_; }

  void add_indexes(std::span<const std::string> paths);

  // Each throws UsageError.
  void require_same_dataset();
  void require_labels() const;
  void require_few_gone();
  void require_same_splits();

 private:
  struct GoneInput {
    std::uint64_t hash = 0;  // Of its bytes.
    std::string split;
  };

  void forget_moved();

  const DatasetPlan& plan_;
  OutputFolder& output_;
  std::vector<std::uint64_t> present_;     // The hashes of the names that INPUT still has.
  std::map<std::string, GoneInput> gone_;  // The others that still have an output.
  std::string example_;                    // An input of the last run.
  std::string labels_;                     // A label file of the last run, if it wrote any.
  bool shares_input_ = false;
};

// What earlier runs wrote of this shard, however they were split. Their records are copied into the journal, so that
// none is forgotten if this run is killed. A record proves nothing about a file's content until the hashes agree.
class History {
 public:
  // Throws UsageError if they had another recipe or another dataset, or cannot be read, unless the options allow that.
  History(OutputFolder& output, const ManifestHeader& header, const DatasetPlan& plan, const RunOptions& options,
          Journal& journal, Reporter& reporter);

  [[nodiscard]] std::span<const RecordedFile> claims() const { return claims_; }
  [[nodiscard]] std::span<const RecordedFile> claims(const std::string& path) const;

  // Whether augmill wrote this file: for this shard, or as an index for any.
  [[nodiscard]] bool owns(const std::string& path) const;

  // Hashes the file, if a record gives a hash to compare with. Threads may call it at once for different paths.
  bool has_changed(OutputFolder& output, const std::string& path);

  // Whether `has_changed` found the file with this hash.
  [[nodiscard]] bool is_intact(const StoredFile& file) const;

  [[nodiscard]] bool was_interrupted() const { return was_interrupted_; }

  // The manifests that are of no more use once the journal is published.
  [[nodiscard]] std::span<const Shard> superseded() const { return superseded_; }

 private:
  void claim(const Record& record, std::string_view line, Journal& journal);
  void claim_indexes(OutputFolder& output, const ManifestHeader& earlier, Journal& journal);

  std::vector<RecordedFile> claims_;  // Sorted by hash.
  std::vector<std::string> indexes_;
  std::vector<Shard> superseded_;
  bool was_interrupted_ = false;
};

}  // namespace augmill
