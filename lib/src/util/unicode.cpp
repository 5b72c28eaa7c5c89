#include "util/unicode.hpp"

#include <array>
#include <string_view>

namespace augmill {
namespace {

void append_code_point(std::string& text, char32_t code) {
  constexpr std::array<char32_t, 4> leads{0, 0xc0, 0xe0, 0xf0};
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(leads.at(tail) | code >> 6 * tail);
  for (int rest = tail - 1; rest >= 0; --rest) text += static_cast<char>(0x80 | (code >> 6 * rest & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t index) -> char32_t {
    if (index + 1 >= bytes.size()) return 0xfffd;
    const auto first = static_cast<unsigned char>(bytes[index]), second = static_cast<unsigned char>(bytes[index + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t index = 0; index < bytes.size(); index += 2) {
    char32_t code = unit(index);
    const bool starts_pair = code >> 10 == 0x36 && unit(index + 2) >> 10 == 0x37;
    if (starts_pair) {
      index += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(index) & 0x3ff));
    }
    append_code_point(text, code);
  }
  return text;
}

}  // namespace

std::string to_utf8(std::string bytes) {
  // Without a mark, UTF-16 shows by the zero half of its first character, if that is ASCII.
  const bool big = bytes.starts_with("\xfe\xff") || (bytes.size() > 1 && bytes[0] == 0);
  const bool little = bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == 0);
  if (big || little) bytes = from_utf16(bytes, big);
  constexpr std::string_view mark = "\xef\xbb\xbf";
  if (bytes.starts_with(mark)) bytes.erase(0, mark.size());
  return bytes;
}

std::string lowered(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower)
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  return lower;
}

}  // namespace augmill
