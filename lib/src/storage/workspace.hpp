#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "augmill/run.hpp"
#include "storage/output_folder.hpp"
#include "util/bytes.hpp"

namespace augmill {

// Holds a run's lock and its unfinished files, in OUTPUT.
inline constexpr const char* work_folder = ".augmill-work";

// The right to write one shard of OUTPUT, and a hidden folder there for files that are not yet whole. The kernel ends
// the lock with the process, and the last run to leave removes the folder. A whole run or a merge clears out what any
// killed run left in it.
class Workspace {
 public:
  // Makes OUTPUT if need be. Throws UsageError if a live run is writing any of the same outputs.
  Workspace(const std::filesystem::path& output, Shard shard);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  // False on a file system that has no locks.
  [[nodiscard]] bool is_locked() const { return locked_; }

  // A merge keeps a StagedFile of this owner while it deletes the shards. If it is killed, the next to come finds it.
  static constexpr const char* merge_mark = "merged";
  [[nodiscard]] bool follows_killed_merge() const { return follows_killed_merge_; }

 private:
  friend class StagedFile;

  bool enter();

  OutputFolder output_;
  Shard shard_;
  Descriptor folder_, lock_;
  bool locked_ = false, follows_killed_merge_ = false;
};

// A file that appears in OUTPUT whole, by `publish`, or not at all.
class StagedFile {
 public:
  // No two that are staged at the same time share an `owner`.
  StagedFile(const Workspace& workspace, std::string_view owner, std::string path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void append(ByteView bytes);

  // For pieces that may be many and small.
  using Producer = std::function<void(const std::function<void(std::string_view piece)>& append)>;
  void append_pieces(const Producer& produce);

  [[nodiscard]] std::uint64_t hash() const;

  // Waits until the disk has this file, or all that was written to its file system.
  void sync() const;
  void sync_file_system() const;

  void publish(OutputFolder& output);

  // A second handle on the file, which stays open after `publish`.
  [[nodiscard]] Descriptor duplicate() const;

 private:
  void require_synced(int result) const;

  const Workspace& workspace_;
  std::string name_, path_;
  Descriptor file_;
  std::int64_t size_ = 0;
};

// Writes all of `bytes` at `offset`. Returns 0, or the errno.
int write_at(int descriptor, std::int64_t offset, ByteView bytes);

}  // namespace augmill
