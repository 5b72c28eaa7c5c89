#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "batch/journal.hpp"
#include "batch/reporter.hpp"

namespace augmill {

// A record's word that augmill wrote the file whose path has this hash.
struct RecordedFile {
  std::uint64_t path_hash = 0;
  JournalOffset line;
};

// What earlier runs wrote of this shard, however they were split. Their records are copied into the journal, so that
// none is forgotten if this run is killed. A record proves nothing about a file's content until the hashes agree.
class History {
 public:
  // Throws UsageError if they used another recipe than `header`'s, or cannot be read, unless `overwrite` allows that.
  History(OutputFolder& output, const Header& header, bool overwrite, Journal& journal, Reporter& reporter);

  [[nodiscard]] std::span<const RecordedFile> claims() const { return claims_; }
  [[nodiscard]] std::span<const RecordedFile> claims(const std::string& path) const;

  // Whether augmill wrote this file: for this shard, or as an index for any.
  [[nodiscard]] bool owns(const std::string& path) const;

  // The manifests that are of no more use once the journal is published.
  [[nodiscard]] std::span<const Shard> superseded() const { return superseded_; }

 private:
  std::vector<RecordedFile> claims_;  // Sorted by hash.
  std::vector<std::string> indexes_;
  std::vector<Shard> superseded_;
};

}  // namespace augmill
