#include "recipe/location.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// So that "GaussianBlur" and "gaussian-blur" are the same as "gaussian_blur".
std::string normalised_key(std::string_view name) {
  std::string plain = to_lower(name);
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return plain;
}

// The fewest letters to add, drop, change or swap with a neighbour.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1), above = row, two_above = row;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

constexpr std::size_t longest_quote = 60;

}  // namespace

Location Location::operator/(std::string_view key) const {
  Location child{origin, pointer + '/'};
  for (const char letter : key) {
    if (letter == '~' || letter == '/')
      child.pointer += letter == '~' ? "~0" : "~1";
    else
      child.pointer += letter;
  }
  return child;
}

std::string Location::say(std::string_view message) const {
  return printable(fmt::format("{}: {}{}{}", origin, pointer, pointer.empty() ? "" : ": ", message));
}

UsageError Location::error(std::string_view message, std::string_view hint) const {
  return UsageError{
      Diagnostic{.file = printable(origin),
                 .message = printable(fmt::format("{}{}{}", pointer, pointer.empty() ? "" : ": ", message)),
                 .hint = std::string{hint}}};
}

std::string in_quotes(std::string_view text) {
  std::size_t end = std::min(text.size(), longest_quote);
  while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80) --end;  // Not inside a UTF-8 character.
  return fmt::format("\"{}{}\"", printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

std::string listed(std::span<const std::string_view> names, std::string_view last) {
  std::string text;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (index > 0) text += index + 1 == names.size() && !last.empty() ? fmt::format(" {} ", last) : ", ";
    text += names[index];
  }
  return text;
}

std::string suggestion(std::string_view typed, std::span<const std::string_view> known) {
  const std::string plain = normalised_key(typed.substr(0, longest_quote));
  std::string_view nearest;
  double least = 0.5;  // Of the longer name's letters.
  for (const std::string_view name : known) {
    const std::string other = normalised_key(name);
    const auto [shorter, longer] = std::minmax({plain.size(), other.size()});
    double fraction = static_cast<double>(edit_distance(plain, other)) / static_cast<double>(longer);
    // "blur" is nearer to "box_blur" than its length suggests.
    if (shorter >= 3 && (other.find(plain) != std::string::npos || plain.find(other) != std::string::npos))
      fraction /= 2;
    if (fraction < least) {
      least = fraction;
      nearest = name;
    }
  }
  return nearest.empty() ? "" : fmt::format("Did you mean \"{}\"? ", nearest);
}

}  // namespace augmill
