#include "dataset/names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

enum class Letter : char { separator, digit, capital, small };

Letter kind_of_letter(unsigned char letter) {
  if (letter >= '0' && letter <= '9') return Letter::digit;
  if (letter >= 'A' && letter <= 'Z') return Letter::capital;
  return (letter >= 'a' && letter <= 'z') || letter >= 0x80 ? Letter::small : Letter::separator;
}

}  // namespace

std::string with_slashes(std::string_view path) {
  std::string slashed{path};
  std::ranges::replace(slashed, '\\', '/');
  return slashed;
}

bool has_extension(std::string_view name, std::string_view lower_case) {
  return to_lower(extension_of(name)) == lower_case;
}

std::string_view without_extension(std::string_view name) {
  return name.substr(0, name.size() - extension_of(name).size());
}

std::string_view file_stem(std::string_view name) { return without_extension(base_name(name)); }

std::size_t shared_folders_size(std::string_view one, std::string_view other) {
  return one.substr(0, std::ranges::mismatch(one, other).in1 - one.begin()).rfind('/') + 1;
}

std::optional<std::string> with_folder(std::string_view name, std::string_view from, std::string_view to) {
  const std::size_t at = to_lower(fmt::format("/{}", name)).rfind(to_lower(fmt::format("/{}/", from)));
  if (at == std::string::npos) return std::nullopt;
  return fmt::format("{}{}{}", name.substr(0, at), to, name.substr(at + from.size() + (to.empty() ? 1 : 0)));
}

std::string_view next_word(std::string_view name, std::size_t start) {
  while (start < name.size() && kind_of_letter(name[start]) == Letter::separator) ++start;
  std::size_t end = std::min(start + 1, name.size());
  for (; end < name.size(); ++end) {
    const Letter before = kind_of_letter(name[end - 1]), letter = kind_of_letter(name[end]);
    if (letter != before && (before != Letter::capital || letter != Letter::small)) break;
  }
  return name.substr(start, end - start);
}

std::vector<std::string> name_words(std::string_view name) {
  std::vector<std::string> words;
  for (std::string_view word = next_word(name, 0); !word.empty(); word = next_word(name, word.end() - name.begin()))
    words.push_back(to_lower(word));
  return words;
}

bool is_listed(std::string_view word, std::string_view list) {
  for (std::size_t at = 0; !word.empty() && (at = list.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool has_word(std::string_view name, std::string_view list) {
  return std::ranges::any_of(name_words(name), [&](const std::string& word) { return is_listed(word, list); });
}

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

std::string_view without_parent_steps(std::string_view name) {
  while (name.starts_with("../")) name.remove_prefix(3);
  return name;
}

bool is_image_name(std::string_view name) { return format_by_name(name).has_value(); }

}  // namespace augmill
