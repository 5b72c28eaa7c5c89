#include "util/unicode.hpp"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <system_error>
#include <utility>

namespace augmill {
namespace {

std::string from_utf16(std::string bytes, const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) throw std::system_error{errno, std::generic_category(), encoding};
  const std::unique_ptr<void, int (*)(iconv_t)> converter{opened, iconv_close};

  std::string text((bytes.size() + 1) / 2 * 3, '\0');  // A 16-bit unit takes at most three bytes.
  char *in = bytes.data(), *out = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  while (iconv(converter.get(), &in, &unread, &out, &room) == static_cast<std::size_t>(-1)) {
    constexpr std::string_view replacement = "\xef\xbf\xbd";
    out = std::ranges::copy(replacement, out).out;
    room -= replacement.size();
    const std::size_t unit = std::min<std::size_t>(unread, 2);
    in += unit;
    unread -= unit;
  }
  text.resize(text.size() - room);
  return text;
}

const utf8proc_uint8_t* code_units(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

}  // namespace

std::string to_utf8(std::string bytes) {
  // Without a mark, UTF-16 shows by the zero half of its first character, if that is ASCII.
  const bool big = bytes.starts_with("\xfe\xff") || (bytes.size() > 1 && bytes[0] == 0);
  const bool little = bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == 0);
  if (big || little) bytes = from_utf16(std::move(bytes), big ? "UTF-16BE" : "UTF-16LE");
  constexpr std::string_view mark = "\xef\xbb\xbf";
  if (bytes.starts_with(mark)) bytes.erase(0, mark.size());
  return bytes;
}

std::optional<std::size_t> first_invalid_utf8(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(code_units(rest), std::ssize(rest), &code);
    if (length < 0) return text.size() - rest.size();
    rest.remove_prefix(length);
  }
  return std::nullopt;
}

std::string lowered(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower)
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  return lower;
}

std::string folded(std::string_view text) {
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
  utf8proc_uint8_t* mapped = nullptr;
  const auto length = utf8proc_map(code_units(text), std::ssize(text), &mapped, options);
  const std::unique_ptr<void, void (*)(void*)> owner{mapped, std::free};
  if (length == UTF8PROC_ERROR_INVALIDUTF8) return lowered(text);
  if (length < 0) throw std::bad_alloc{};
  return {mapped, mapped + length};
}

}  // namespace augmill
