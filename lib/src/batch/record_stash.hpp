#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "batch/journal.hpp"

namespace augmill {

// Keeps the records that workers format for an index file until that file is written, so that no object is moved twice.
// They lie in the workspace, and not in memory. Its members may be called from many threads at once.
class RecordStash {
 public:
  // Without a workspace, as in a dry run, nothing may be added.
  explicit RecordStash(const Workspace* workspace) : workspace_(workspace) {}

  // No record may hold a line break. The result's size is never 0.
  JournalOffset add(std::span<const std::string> records);

  [[nodiscard]] std::vector<std::string> read(JournalOffset place) const;

 private:
  const Workspace* workspace_;
  std::mutex mutex_;
  std::optional<StagedFile> file_;  // Never published.
  Descriptor reader_;
  std::int64_t size_ = 0;
};

}  // namespace augmill
