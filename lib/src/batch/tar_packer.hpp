#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "batch/journal.hpp"
#include "batch/spool.hpp"

namespace augmill {

// The names of the tars that hold these numbers of samples, and of the files that describe a whole run's tars.
std::set<std::string> tar_files(const std::map<Split, std::int64_t>& samples, int tar_size, Shard shard);

// Writes the tars at the end of a run or a merge. It needs only the records, each of which says where the bytes of its
// sample are: in a spool, in an earlier tar, or in the tar of a shard. So the tars depend on which samples there are,
// and not on when, where or in which order those were made.
class TarPacker {
 public:
  // Assigns each sample to a tar. `lines` are in the journal, and those without a sample are skipped.
  TarPacker(Journal& journal, OutputFolder& output, std::span<JournalOffset> lines, int jobs);

  // Writes the files that are not up to date, and replaces the lines of the samples that moved. Returns false if it was
  // stopped. Throws EnvironmentError.
  bool pack(const Workspace& workspace, Spool& spool, const std::stop_token& stop);

 private:
  using Sources =
      std::map<std::string, std::atomic<std::int64_t>>;  // Each file, and its samples that are not yet read.

  // A TarRange and what sorts it, in little memory.
  struct Entry {
    JournalOffset* line;
    std::uint64_t order;
    std::int64_t offset, size;
    std::uint64_t hash;
    Sources::iterator source;
    int fields;
  };
  struct Tar {
    Split split;
    std::string path;
    std::span<Entry> entries;
  };

  class EntryReader;

  Sources::iterator count_source(const std::string& path);
  void record_move(const Entry& entry, const TarRange& to);
  [[nodiscard]] static bool is_up_to_date(const Tar& tar, OutputFolder& output);
  void move_to_spool(const Tar& tar, const std::set<std::string>& replaced, OutputFolder& output, Spool& spool);
  void write(const Tar& tar, OutputFolder& output, const Workspace& workspace, int worker);
  [[nodiscard]] std::string format_info() const;
  [[nodiscard]] std::string format_config() const;

  Journal& journal_;
  OutputFolder& output_;
  Shard shard_;
  int jobs_;
  std::mutex mutex_;
  Sources sources_;
  std::map<Split, std::vector<Entry>> splits_;
  std::vector<Tar> tars_;
};

}  // namespace augmill
