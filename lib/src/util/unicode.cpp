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

#include "augmill/error.hpp"

namespace augmill {
namespace {

std::string from_utf16(std::string bytes) {
  iconv_t opened = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(opened) == -1) throw std::system_error{errno, std::generic_category(), "iconv"};
  const std::unique_ptr<void, int (*)(iconv_t)> converter{opened, iconv_close};
  std::string text(bytes.size() / 2 * 3, '\0');  // A 16-bit unit takes at most three bytes.
  char *in = bytes.data(), *out = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  if (iconv(converter.get(), &in, &unread, &out, &room) == static_cast<std::size_t>(-1))
    throw InputError{Diagnostic{.message = "the file starts with a UTF-16 byte order mark, but is not valid UTF-16",
                                .hint = "Save the file as UTF-8."}};
  text.resize(text.size() - room);
  return text;
}

const utf8proc_uint8_t* code_units(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

// Nothing if the text is ASCII, or is not UTF-8.
std::optional<std::string> to_nfc(std::string_view text, bool folds_case) {
  if (std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; })) return std::nullopt;
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | (folds_case ? UTF8PROC_CASEFOLD : 0));
  utf8proc_uint8_t* mapped = nullptr;
  const auto length = utf8proc_map(code_units(text), std::ssize(text), &mapped, options);
  const std::unique_ptr<void, void (*)(void*)> owner{mapped, std::free};
  if (length == UTF8PROC_ERROR_INVALIDUTF8) return std::nullopt;
  if (length < 0) throw std::bad_alloc{};
  return std::string{mapped, mapped + length};
}

}  // namespace

std::string to_utf8(std::string bytes) {
  if (bytes.starts_with("\xfe\xff") || bytes.starts_with("\xff\xfe")) return from_utf16(std::move(bytes));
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

std::string to_lower(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower)
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  return lower;
}

std::string composed(std::string_view text) { return to_nfc(text, false).value_or(std::string{text}); }

std::string case_fold(std::string_view text) {
  auto mapped = to_nfc(text, true);
  return mapped ? std::move(*mapped) : to_lower(text);
}

}  // namespace augmill
