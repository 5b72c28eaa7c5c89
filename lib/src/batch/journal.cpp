#include "batch/journal.hpp"

#include <sys/mman.h>

#include <cerrno>

namespace augmill {

Journal::Journal(const Workspace* workspace, OutputFolder& output, Header header)
    : workspace_(workspace), output_(output), header_(std::move(header)), name_(manifest_name(header_.shard)) {
  file_ = workspace_ != nullptr ? staged_.emplace(*workspace_, "journal", name_).duplicate()
                                : Descriptor{::memfd_create("augmill", MFD_CLOEXEC)};
  if (!file_) throw output_.unwritable(name_, errno);
  header_.records.reset();
  add(format_header(header_));
}

JournalOffset Journal::add(std::string_view line) {
  constexpr std::size_t most_pending = 65536;
  const std::scoped_lock lock{mutex_};
  const JournalOffset place{written_ + std::ssize(pending_), std::ssize(line)};
  pending_.insert(pending_.end(), line.begin(), line.end());
  if (pending_.size() > most_pending) write_pending();
  return place;
}

void Journal::flush() {
  const std::scoped_lock lock{mutex_};
  write_pending();
}

// After a failure the same bytes are tried at the same offset, so only the last line of the file can ever be torn.
void Journal::write_pending() {
  if (const int code = write_at(file_.get(), written_, pending_)) throw output_.unwritable(name_, code);
  written_ += std::ssize(pending_);
  pending_.clear();
}

std::string Journal::line(JournalOffset place) const {
  std::string text(static_cast<std::size_t>(place.size), '\0');
  if (::pread(file_.get(), text.data(), text.size(), place.offset) != place.size)
    throw EnvironmentError{output_.shown(name_) + ": cannot be read back"};
  return text;
}

void Journal::publish() {
  flush();
  if (staged_) staged_->publish(output_);
}

void Journal::finish(std::span<const JournalOffset> lines) {
  flush();
  header_.records = std::ssize(lines);
  write_pieces(*workspace_, output_, name_, [&](const Append& append) {
    append(format_header(header_));
    for (const JournalOffset place : lines) append(line(place));
  });
}

}  // namespace augmill
