#include "util/file_range.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "augmill/error.hpp"

namespace augmill {

InputError read_failure(int code) {
  return InputError{"the file cannot be read: " + std::generic_category().message(code)};
}

FileRange::FileRange(const std::filesystem::path& file) {
  Descriptor opened{::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  struct stat status{};
  if (!opened || ::fstat(opened.get(), &status) != 0) {
    const int code = errno;
    if (code == ENOENT && ::lstat(file.c_str(), &status) == 0)
      throw InputError{"the file is a link whose target does not exist"};
    throw read_failure(code);
  }
  if (!S_ISREG(status.st_mode)) throw InputError{"this is not a regular file"};
  file_ = std::make_shared<const Descriptor>(std::move(opened));
  size_ = status.st_size;
}

FileRange FileRange::part(std::int64_t offset, std::int64_t size) const {
  if (offset > size_ || size > size_ - offset) throw InputError{"the file is truncated"};
  return {file_, start_ + offset, size};
}

void FileRange::read(std::span<std::byte> bytes) const { read_at(0, bytes); }

std::string FileRange::read_part(std::int64_t offset, std::size_t count) const {
  if (offset >= size_) return {};
  std::string bytes(std::min<std::size_t>(count, size_ - offset), '\0');
  read_at(offset, std::as_writable_bytes(std::span{bytes}));
  return bytes;
}

void FileRange::read_at(std::int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pread(file_->get(), bytes.data(), bytes.size(), start_ + offset);
    if (count == 0) throw InputError{"the file became shorter while it was being read"};
    if (count < 0 && errno != EINTR) throw read_failure(errno);
    offset += std::max<ssize_t>(count, 0);
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
}

void require_size_within(std::int64_t size, std::int64_t max_bytes) {
  if (size > max_bytes)
    throw InputError{fmt::format("the file is too large: it has {} bytes, and the limit is {}", size, max_bytes)};
}

}  // namespace augmill
