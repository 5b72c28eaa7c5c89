#include "dataset/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "augmill/error.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

constexpr std::string_view blanks = " \t\r\n\f\v";

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    lines.push_back(trimmed(line));
    text.remove_prefix(line.size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

std::vector<std::string_view> split_words(std::string_view line) {
  std::vector<std::string_view> words;
  for (line = trimmed(line); !line.empty(); line = trimmed(line.substr(words.back().size())))
    words.push_back(line.substr(0, line.find_first_of(blanks)));
  return words;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string name_lines(std::span<const std::string> names) {
  std::string text;
  for (std::string name : names) {
    std::ranges::replace_if(name, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    (text += name) += '\n';
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !(std::abs(value) <= largest_number))
    return std::nullopt;
  return value;
}

void append_hundredths(std::string& text, double value) {
  const long long hundredths = std::llround(std::abs(value) * 100);
  std::array<char, 24> digits{'-'};
  char* end = digits.data() + (value < 0 && hundredths != 0 ? 1 : 0);
  end = std::to_chars(end, &digits[20], hundredths / 100).ptr;
  end[0] = '.';
  end[1] = static_cast<char>('0' + hundredths / 10 % 10);
  end[2] = static_cast<char>('0' + hundredths % 10);
  end += hundredths % 10 != 0 ? 3 : hundredths % 100 != 0 ? 2 : 0;
  text.append(digits.data(), end - digits.data());
}

}  // namespace augmill
