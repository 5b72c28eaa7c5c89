#include "batch/journal.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <set>
#include <tuple>

#include "batch/manifest_reader.hpp"

namespace augmill {

Journal::Journal(const Workspace* workspace, OutputFolder& output, ManifestHeader header)
    : workspace_(workspace), output_(output), header_(std::move(header)), name_(manifest_name(header_.shard)) {
  file_ = workspace_ != nullptr ? staged_.emplace(*workspace_, "journal", name_).duplicate()
                                : Descriptor{::memfd_create("augmill", MFD_CLOEXEC)};
  if (!file_) throw output_.unwritable(name_, errno);
  header_.records.reset();
  add(format_header(header_));
  flush();
  if (staged_) require_random_access();
}

// A journal is read while it grows, and outlives a handle that is closed. A mounted bucket may allow neither.
void Journal::require_random_access() const {
  std::ignore = staged_->duplicate();
  std::uint8_t first = 0;
  int code = ::pread(file_.get(), &first, 1, 0) < 0 ? errno : 0;
  if (code == 0) code = write_at(file_.get(), 0, {&first, 1});
  if (code == 0) return;
  if (code != EBADF && code != EPERM && code != ESPIPE && code != ENOTSUP) throw output_.unwritable(name_, code);
  throw EnvironmentError{
      Diagnostic{.file = output_.shown(""),
                 .message = "the file system can write a file only once, from start to end, as some mounted buckets do",
                 .hint = "Mount it with a write cache (for rclone, --vfs-cache-mode writes), or write to a local "
                         "folder and copy that."}};
}

JournalOffset Journal::add(std::string_view line) {
  constexpr std::size_t most_pending = 65536;
  const std::scoped_lock lock{mutex_};
  const JournalOffset place{written_ + std::ssize(pending_), std::ssize(line)};
  pending_ += line;
  if (pending_.size() > most_pending) write_pending();
  return place;
}

void Journal::flush() {
  const std::scoped_lock lock{mutex_};
  write_pending();
}

// After a failure the same bytes are tried at the same offset, so only the last line of the file can ever be torn.
void Journal::write_pending() {
  if (const int code = write_at(file_.get(), written_, as_bytes(pending_))) throw output_.unwritable(name_, code);
  written_ += std::ssize(pending_);
  pending_.clear();
}

std::string Journal::line(JournalOffset place) const {
  std::string text(static_cast<std::size_t>(place.size), '\0');
  if (::pread(file_.get(), text.data(), text.size(), place.offset) != place.size)
    throw EnvironmentError{output_.shown(name_) + ": the file cannot be read back"};
  return text;
}

void Journal::publish() {
  flush();
  if (!staged_) return;
  // After a power loss, the earlier manifest must not be lost to an empty file.
  if (!manifests_in(output_).empty()) staged_->sync();
  staged_->publish(output_);
}

void Journal::add_index(const std::string& path, std::uint64_t hash) {
  // If the run is killed, this record tells the next one that nobody has edited the file.
  add(format_record({.output = path, .status = Status::stale, .output_hash = hash}));
  const std::scoped_lock lock{mutex_};
  header_.index_hashes[path] = hash;
  write_pending();
}

void Journal::write_index(const std::string& path, const StagedFile::Producer& produce) {
  StagedFile file{*workspace_, "index", path};
  file.append_pieces(produce);
  add_index(path, file.hash());
  file.publish(output_);
}

void Journal::finish(std::span<const JournalOffset> lines) {
  flush();
  header_.records = std::ssize(lines);
  std::set<std::string> indexes{header_.indexes.begin(), header_.indexes.end()};
  for (const auto& [path, hash] : header_.index_hashes) indexes.insert(path);  // The tars were not known at the start.
  header_.indexes = {indexes.begin(), indexes.end()};
  StagedFile file{*workspace_, "index", name_};
  file.append_pieces([&](const auto& append) {
    append(format_header(header_));
    for (const JournalOffset place : lines) append(line(place));
  });
  file.sync_file_system();
  file.publish(output_);
}

}  // namespace augmill
