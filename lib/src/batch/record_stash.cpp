#include "batch/record_stash.hpp"

#include <unistd.h>

#include <utility>

#include "augmill/error.hpp"

namespace augmill {

JournalOffset RecordStash::add(std::span<const std::string> records) {
  std::string lines = "\n";
  for (const std::string& record : records) (lines += record) += '\n';
  const std::scoped_lock lock{mutex_};
  if (!file_) reader_ = file_.emplace(*workspace_, "records", work_folder).duplicate();
  file_->append(as_bytes(lines));
  return {std::exchange(size_, size_ + std::ssize(lines)), std::ssize(lines)};
}

std::vector<std::string> RecordStash::read(JournalOffset place) const {
  std::string lines(static_cast<std::size_t>(place.size), '\0');
  if (::pread(reader_.get(), lines.data(), lines.size(), place.offset) != place.size)
    throw EnvironmentError{Diagnostic{.file = work_folder, .message = "the records of the labels cannot be read back"}};
  std::vector<std::string> records;
  for (std::size_t start = 1; start < lines.size(); start += records.back().size() + 1)
    records.push_back(lines.substr(start, lines.find('\n', start) - start));
  return records;
}

}  // namespace augmill
