#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "batch/manifest.hpp"
#include "storage/workspace.hpp"

namespace augmill {

// Where a line is in a Journal. A run keeps these, not the lines, so that its memory stays small.
struct JournalOffset {
  std::int64_t offset = 0, size = 0;
};

// The manifest while a run is writing it: in no order, and perhaps with several records for one output.
// Its members may be called from many threads at once, but for the last three.
class Journal {
 public:
  // Without a workspace, as in a dry run, it is kept in memory and can be neither published nor finished.
  Journal(const Workspace* workspace, OutputFolder& output, ManifestHeader header);

  [[nodiscard]] const ManifestHeader& header() const { return header_; }

  // The line reaches the file by the next `flush`, and can be read only then.
  JournalOffset add(std::string_view line);
  void flush();

  [[nodiscard]] std::string line(JournalOffset place) const;

  // Records the hash of a file that describes the whole output, or of a tar. Call it before the file is published.
  void add_index(const std::string& path, std::uint64_t hash);

  // Replaces the manifest, and goes on growing there.
  void publish();

  // Writes such a file, and records its hash.
  void write_index(const std::string& path, const StagedFile::Producer& produce);

  // Replaces the manifest with a finished one of just these lines, once the disk has all that the run wrote.
  void finish(std::span<const JournalOffset> lines);

 private:
  void require_random_access() const;
  void write_pending();

  const Workspace* workspace_;
  OutputFolder& output_;
  ManifestHeader header_;
  std::string name_;
  std::optional<StagedFile> staged_;
  Descriptor file_;

  std::mutex mutex_;
  std::int64_t written_ = 0;
  std::string pending_;
};

}  // namespace augmill
