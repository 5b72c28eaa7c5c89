#include "recipe/text.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "recipe/location.hpp"
#include "util/descriptor.hpp"

namespace augmill {
namespace {

void append_utf8(std::string& text, char32_t code) {
  constexpr std::array<char32_t, 4> leads{0, 0xc0, 0xe0, 0xf0};
  const int tail = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
  text += static_cast<char>(leads.at(tail) | code >> 6 * tail);
  for (int rest = tail - 1; rest >= 0; --rest) text += static_cast<char>(0x80 | (code >> 6 * rest & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian, const Location& at) {
  if (bytes.size() % 2 != 0) throw at.error("looks like UTF-16, but ends in half a character", "Save it as UTF-8.");
  const auto unit = [&](std::size_t index) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[index]), second = static_cast<unsigned char>(bytes[index + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t index = 0; index < bytes.size(); index += 2) {
    char32_t code = unit(index);
    if (code >> 10 == 0x36 && index + 2 < bytes.size() && unit(index + 2) >> 10 == 0x37) {
      index += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(index) & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
}

}  // namespace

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
  // Without a mark, UTF-16 shows by the zero half of its first character, which is ASCII.
  const bool big = bytes.starts_with("\xfe\xff") || (bytes.size() > 1 && bytes[0] == 0);
  const bool little = bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == 0);
  std::string text = big || little ? from_utf16(bytes, big, at) : std::string{bytes};
  constexpr std::string_view mark = "\xef\xbb\xbf";
  while (text.starts_with(mark)) text.erase(0, mark.size());
  if (text.find('\0') != std::string::npos)
    throw at.error("is not text in UTF-8 or UTF-16: it holds a zero byte", "Is it the right file? Save it as UTF-8.");
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) throw at.error("is empty");
  return text;
}

}  // namespace augmill
