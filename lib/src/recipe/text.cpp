#include "recipe/text.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "recipe/location.hpp"
#include "util/descriptor.hpp"
#include "util/unicode.hpp"

namespace augmill {

std::string read_document(const std::filesystem::path& file) {
  const auto unreadable = [&] {
    const std::string cause = std::generic_category().message(errno);
    return Location{file.native()}.error("cannot be read: " + cause);
  };
  // Opening does not wait for a FIFO's writer, but reading waits for one that is there, as in `<(command)`.
  const Descriptor descriptor{::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  if (!descriptor || ::fcntl(descriptor.get(), F_SETFL, 0) != 0) throw unreadable();
  std::string bytes;
  std::array<char, 4096> block{};
  while (bytes.size() <= max_recipe_bytes) {
    const auto count = ::read(descriptor.get(), block.data(), block.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw unreadable();
    if (count > 0) bytes.append(block.data(), count);
  }
  return bytes;
}

std::string decode_document(std::string_view bytes, std::string_view origin) {
  const Location at{origin};
  if (bytes.size() > max_recipe_bytes)
    throw at.error(fmt::format("is too large: the limit is {} MiB", max_recipe_bytes >> 20));
  std::string text = to_utf8(std::string{bytes});
  if (text.find('\0') != std::string::npos)
    throw at.error("is not text in UTF-8 or UTF-16: it holds a zero byte", "Is it the right file? Save it as UTF-8.");
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) throw at.error("is empty");
  return text;
}

}  // namespace augmill
