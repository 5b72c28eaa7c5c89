#include "annotation/keypoint_symmetry.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "annotation/category.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

using SlotsByName = std::map<std::string, int, std::less<>>;

std::string with_swapped(std::string_view text, std::string_view one, std::string_view other) {
  std::string swapped;
  while (!text.empty()) {
    const bool is_one = text.starts_with(one), is_other = text.starts_with(other);
    swapped += is_one ? other : is_other ? one : text.substr(0, 1);
    text.remove_prefix(is_one ? one.size() : is_other ? other.size() : 1);
  }
  return swapped;
}

// Those whose name differs by an L for an R, or the reverse, at either end of one word.
std::set<int> partners_by_initial(const std::string& name, const SlotsByName& slots) {
  constexpr std::size_t longest = 256;
  std::set<int> partners;
  for (std::size_t at = 1; at + 1 < std::min(name.size(), longest); ++at) {
    if ((name[at] != 'l' && name[at] != 'r') || (name[at - 1] != ' ' && name[at + 1] != ' ')) continue;
    std::string other = name;
    other[at] = name[at] == 'l' ? 'r' : 'l';
    if (const auto found = slots.find(other); found != slots.end()) partners.insert(found->second);
  }
  return partners;
}

}  // namespace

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
  return to_lower(words) + ' ';
}

std::vector<int> infer_flip_index(std::span<const std::string> names) {
  std::vector<std::string> all;
  SlotsByName slots;
  for (const std::string& name : names) {
    const int slot = static_cast<int>(all.size());
    slots.emplace(all.emplace_back(spaced_words(name)), slot);
  }

  std::vector<int> table;
  for (const std::string& name : all) {
    const std::string partner = with_swapped(name, "left", "right");
    if (const auto found = slots.find(partner); partner != name && found != slots.end()) {
      table.push_back(found->second);
      continue;
    }
    // "upright" has no partner, and needs none.
    const std::set<int> partners = partners_by_initial(name, slots);
    if (with_swapped(name, " left ", " right ") != name || partners.size() > 1) return {};
    table.push_back(partners.empty() ? static_cast<int>(table.size()) : *partners.begin());
  }
  const bool shows_sides = !std::ranges::is_sorted(table) || table.size() == 1;
  return shows_sides && is_flip_index(table, names.size()) ? table : std::vector<int>{};
}

bool names_a_side(std::string_view name) {
  const std::string words = spaced_words(name);
  return words.find(" left ") != std::string::npos || words.find(" right ") != std::string::npos;
}

std::vector<std::array<std::string, 2>> infer_mirror_pairs(std::span<const std::string> names) {
  std::map<std::string, std::string> by_words;
  for (const std::string& name : names) by_words.emplace(spaced_words(name), name);
  std::vector<std::array<std::string, 2>> pairs;
  for (const auto& [words, name] : by_words) {
    // In "L hand", the letter is a side unless other classes have other letters in its place, as an alphabet has.
    const std::size_t initial = words.find(" l ");
    const auto has_letter = [&, &own = words](char letter) {
      return by_words.contains(std::string{own}.replace(initial + 1, 1, 1, letter));
    };
    const bool is_side = initial != std::string::npos && words != " l " &&
                         std::ranges::none_of(std::string_view{"abcdefghijkmnopqstuvwxyz"}, has_letter);
    const std::string partner = is_side ? with_swapped(words, " l ", " r ") : with_swapped(words, "left", "right");
    if (const auto found = by_words.find(partner); words < partner && found != by_words.end())
      pairs.push_back({name, found->second});
  }
  return pairs;
}

}  // namespace augmill
