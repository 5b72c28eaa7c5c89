#include "util/string_escape.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include "util/unicode.hpp"

namespace augmill {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t length = 1;
  bool valid = false;  // Otherwise `code` is the first byte.
};

Character first_character(std::string_view text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(bytes, std::ssize(text), &code);
  if (length < 0) return {bytes[0]};
  return {static_cast<char32_t>(code), static_cast<std::size_t>(length), true};
}

// With the Unicode line and paragraph separators, at which some readers break lines.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
}

}  // namespace

bool is_utf8(std::string_view text) { return !first_invalid_utf8(text); }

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

std::string printable_message(std::string_view message, std::string_view indent) {
  std::string shown;
  for (std::size_t end = 0; (end = message.find("\n  ")) != std::string_view::npos; message.remove_prefix(end + 1))
    shown += fmt::format("{}\n{}", printable(message.substr(0, end)), indent);
  return shown + printable(message);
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

std::string shell_word(std::string_view text) {
  // Between $' and ', bash and zsh undo the escapes that a terminal needs.
  if (printable(text) != text) {
    std::string word = "$'";
    for (const unsigned char byte : text)
      word += byte < ' ' || byte > '~' || byte == '\\' || byte == '\'' ? fmt::format("\\x{:02x}", byte)
                                                                       : std::string(1, static_cast<char>(byte));
    return word += '\'';
  }
  if (!text.empty() && text.find_first_of(" \t\n!\"#$&'()*;<>?[\\]^`{|}~") == std::string_view::npos)
    return std::string{text};
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string{R"('\'')"} : std::string{letter};
  return word += '\'';
}

}  // namespace augmill
