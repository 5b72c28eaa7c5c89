#include "util/string_escape.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace augmill {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t length = 1;
  bool valid = false;  // Otherwise `code` is the first byte.
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1, true};
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return {lead};
  char32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return {lead};
    code = code << 6 | (next & 0x3f);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  if (code < least.at(length) || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return {lead};
  return {code, length, true};
}

// With the Unicode line and paragraph separators, at which some readers break lines.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const Character character = first_character(text);
    if (!character.valid) return false;
    text.remove_prefix(character.length);
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, length, valid] = first_character(text);
    if (code == '\n')
      shown += "\\n";
    else if (valid && !is_control(code))
      shown += text.substr(0, length);
    else
      for (const char byte : text.substr(0, length)) shown += fmt::format("\\x{:02x}", byte & 0xff);
    text.remove_prefix(length);
  }
  return shown;
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const auto [code, length, valid] = first_character(text);
    if (code == '"' || code == '\\') json += '\\';
    if (valid && !is_control(code))
      json += text.substr(0, length);
    else
      json += fmt::format("\\u{:04x}", valid ? unsigned{code} : 0xdc00U + code);
    text.remove_prefix(length);
  }
  return json += '"';
}

}  // namespace augmill
