#include "annotation/sides.hpp"

#include <algorithm>

#include "annotation/annotations.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// In lower case, with a space at each end and between words, whatever parted them: "leftEye_2" is " left eye 2 ".
std::string spaced_words(std::string_view name) {
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  std::string words = " ";
  for (char before = ' '; const char letter : name) {
    if (std::string_view{"_-./"}.find(letter) != std::string_view::npos) {
      words += ' ';
    } else {
      if ((is_lower(before) && is_upper(letter)) || is_digit(before) != is_digit(letter)) words += ' ';
      words += letter;
    }
    before = letter;
  }
  return lowered(words) + ' ';
}

std::string with_swapped(std::string_view text, std::string_view one, std::string_view other) {
  std::string swapped;
  while (!text.empty()) {
    const bool is_one = text.starts_with(one), is_other = text.starts_with(other);
    swapped += is_one ? other : is_other ? one : text.substr(0, 1);
    text.remove_prefix(is_one ? one.size() : is_other ? other.size() : 1);
  }
  return swapped;
}

std::vector<std::string> all_spaced(std::span<const std::string> names) {
  std::vector<std::string> all(names.size());
  std::ranges::transform(names, all.begin(), spaced_words);
  return all;
}

}  // namespace

std::vector<int> infer_flip_index(std::span<const std::string> names) {
  const std::vector<std::string> all = all_spaced(names);
  std::vector<int> table;
  for (const std::string& name : all) {
    const std::string partner = with_swapped(name, "left", "right");
    const auto found = partner == name ? all.end() : std::ranges::find(all, partner);
    // "upright" has no partner, and needs none.
    if (found == all.end() && with_swapped(name, " left ", " right ") != name) return {};
    table.push_back(static_cast<int>(found == all.end() ? std::ssize(table) : found - all.begin()));
  }
  return is_flip_index(table, names.size()) ? table : std::vector<int>{};
}

bool has_initialled_sides(std::span<const std::string> names) {
  const std::vector<std::string> all = all_spaced(names);
  return std::ranges::any_of(all, [&](const std::string& name) {
    const std::string partner = with_swapped(name, " l ", " r ");
    return partner != name && std::ranges::find(all, partner) != all.end();
  });
}

}  // namespace augmill
