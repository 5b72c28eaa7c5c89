#include "util/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <system_error>

#include "augmill/error.hpp"
#include "util/descriptor.hpp"

namespace augmill {
namespace {

InputError unreadable(int code) {
  return InputError{"the file cannot be read: " + std::generic_category().message(code)};
}

class RegularFile {
 public:
  explicit RegularFile(const std::filesystem::path& file)
      : descriptor_(::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (!descriptor_ || ::fstat(descriptor_.get(), &status_) != 0) {
      const int code = errno;
      if (code == ENOENT && ::lstat(file.c_str(), &status_) == 0)
        throw InputError{"the file is a link whose target does not exist"};
      throw unreadable(code);
    }
    if (!S_ISREG(status_.st_mode)) throw InputError{"this is not a regular file"};
  }

  [[nodiscard]] std::int64_t size() const { return status_.st_size; }

  void read(std::int64_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = ::pread(descriptor_.get(), bytes.data(), bytes.size(), offset);
      if (count == 0) throw InputError{"the file became shorter while it was being read"};
      if (count < 0 && errno != EINTR) throw unreadable(errno);
      offset += std::max<ssize_t>(count, 0);
      bytes = bytes.subspan(std::max<ssize_t>(count, 0));
    }
  }

 private:
  Descriptor descriptor_;
  struct stat status_{};
};

}  // namespace

void read_file(const std::filesystem::path& file, Bytes& bytes, std::int64_t max_bytes) {
  const RegularFile opened{file};
  if (opened.size() > max_bytes)
    throw InputError{
        fmt::format("the file is too large: it has {} bytes, and the limit is {}", opened.size(), max_bytes)};
  bytes.resize(static_cast<std::size_t>(opened.size()));
  opened.read(0, std::as_writable_bytes(std::span{bytes}));
}

std::string read_file_part(const std::filesystem::path& file, std::int64_t offset, std::size_t count) {
  const RegularFile opened{file};
  std::string bytes(std::min<std::size_t>(count, std::max<std::int64_t>(opened.size() - offset, 0)), '\0');
  opened.read(offset, std::as_writable_bytes(std::span{bytes}));
  return bytes;
}

std::string read_stream(int descriptor, std::size_t max_bytes) {
  std::string bytes;
  std::array<char, 4096> block{};
  while (bytes.size() <= max_bytes) {
    const ssize_t count = ::read(descriptor, block.data(), block.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw unreadable(errno);
    if (count > 0) bytes.append(block.data(), count);
  }
  return bytes;
}

std::string read_stream(const std::filesystem::path& file, std::size_t max_bytes) {
  const Descriptor descriptor{::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  if (!descriptor || ::fcntl(descriptor.get(), F_SETFL, 0) != 0) throw unreadable(errno);
  return read_stream(descriptor.get(), max_bytes);
}

}  // namespace augmill
