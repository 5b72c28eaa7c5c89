#include "util/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "augmill/error.hpp"
#include "util/descriptor.hpp"

namespace augmill {
namespace {

InputError unreadable(int code) { return InputError{"cannot be read: " + std::generic_category().message(code)}; }

}  // namespace

void read_file(const std::filesystem::path& file, Bytes& bytes, std::int64_t max_bytes) {
  const Descriptor descriptor{::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  struct stat status{};
  if (!descriptor || ::fstat(descriptor.get(), &status) != 0) {
    const int code = errno;
    if (code == ENOENT && ::lstat(file.c_str(), &status) == 0)
      throw InputError{"is a link to a file that is not there"};
    throw unreadable(code);
  }
  if (!S_ISREG(status.st_mode)) throw InputError{"is not a regular file"};
  if (status.st_size > max_bytes)
    throw InputError{fmt::format("is too large: {} bytes, and the limit is {}", status.st_size, max_bytes)};

  bytes.resize(static_cast<std::size_t>(status.st_size));
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::read(descriptor.get(), bytes.data() + done, bytes.size() - done);
    if (count == 0) throw InputError{"grew shorter while it was being read"};
    if (count < 0 && errno != EINTR) throw unreadable(errno);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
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
