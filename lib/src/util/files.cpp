#include "util/files.hpp"

#include <fcntl.h>

#include <array>
#include <cerrno>
#include <span>

#include "util/descriptor.hpp"
#include "util/file_range.hpp"

namespace augmill {

void read_file(const std::filesystem::path& file, Bytes& bytes, std::int64_t max_bytes) {
  const FileRange opened{file};
  require_size_within(opened.size(), max_bytes);
  bytes.resize(static_cast<std::size_t>(opened.size()));
  opened.read(std::as_writable_bytes(std::span{bytes}));
}

std::string read_file_part(const std::filesystem::path& file, std::int64_t offset, std::size_t count) {
  return FileRange{file}.read_part(offset, count);
}

std::string read_stream(int descriptor, std::size_t max_bytes) {
  std::string bytes;
  std::array<char, 4096> block{};
  while (bytes.size() <= max_bytes) {
    const ssize_t count = ::read(descriptor, block.data(), block.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw read_failure(errno);
    if (count > 0) bytes.append(block.data(), count);
  }
  return bytes;
}

std::string read_stream(const std::filesystem::path& file, std::size_t max_bytes) {
  const Descriptor descriptor{::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  if (!descriptor || ::fcntl(descriptor.get(), F_SETFL, 0) != 0) throw read_failure(errno);
  return read_stream(descriptor.get(), max_bytes);
}

}  // namespace augmill
