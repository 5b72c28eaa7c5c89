#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "preview/sheet.hpp"
#include "util/bytes.hpp"

// Pages that are one file, and make no request.

namespace augmill::preview {

// Markup. Any other string that goes into a page is text, and is escaped.
struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

// For an element or a quoted attribute. Very long text is cut, so that the size of a page has a bound.
std::string escape_html(std::string_view text);

template <class Value>
auto as_markup(const Value& value) {
  if constexpr (std::is_same_v<Value, Html>)
    return std::string_view{value.markup};
  else if constexpr (std::is_arithmetic_v<Value>)
    return value;
  else
    return escape_html(value);
}

// Formats markup, and escapes each argument that is not Html.
template <class... Values>
Html html(const char* format, const Values&... values) {
  return {fmt::format(fmt::runtime(format), as_markup(values)...)};
}

// What all the pictures of a page may take. The rest of 20 MB is for its text.
inline constexpr std::size_t picture_budget = 14'000'000;

// An image with the names of its objects, and then `overlay`. The image is shrunk until all fits in `most_bytes`.
Html html_picture(const Tile& tile, std::size_t most_bytes, const Html& overlay = {});

Bytes html_page(std::string_view title, const Html& body);

// The build makes these of page.css and page.js.
extern const std::string_view page_style, page_script, page_script_sha256;

}  // namespace augmill::preview
