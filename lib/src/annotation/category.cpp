#include "annotation/category.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "augmill/error.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {

std::string clean_class_name(std::string_view name) {
  // The no-break, figure and ideographic spaces; then the zero-width space and the byte order mark.
  constexpr auto replacements = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"\u00a0", " "}, {"\u202f", " "}, {"\u2007", " "}, {"\u3000", " "}, {"\u200b", ""}, {"\ufeff", ""}});
  constexpr std::string_view blanks = " \t\r\n";
  std::string clean;
  while (!name.empty()) {
    const auto found = std::ranges::find_if(replacements, [&](const auto& one) { return name.starts_with(one.first); });
    clean += found != replacements.end() ? found->second : name.substr(0, 1);
    name.remove_prefix(found != replacements.end() ? found->first.size() : 1);
  }
  clean.erase(clean.find_last_not_of(blanks) + 1);
  return composed(clean.erase(0, clean.find_first_not_of(blanks)));
}

void check_class_name(std::string_view name, std::string_view file, int line) {
  // Some formats repeat the name for each object, so a long one would make a small input into a huge output.
  constexpr std::size_t max_name_bytes = 1024;
  const auto error = [&](std::string message) {
    return InputError{Diagnostic{
        .file = std::string{file}, .line = line, .message = std::move(message), .hint = "Rename the class."}};
  };
  if (name.size() > max_name_bytes)
    throw error(fmt::format("a class name is {} bytes long, and the limit is {}", name.size(), max_name_bytes));
  const auto is_control = [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; };
  if (std::ranges::any_of(name, is_control) && std::ranges::any_of(clean_class_name(name), is_control))
    throw error(fmt::format("the class name \"{}\" contains a control character", printable(name)));
}

std::string read_class_name(std::string_view text, std::string_view file, int line) {
  check_class_name(text, file, line);
  std::string name = clean_class_name(text);
  if (!name.empty()) return name;
  throw InputError{Diagnostic{
      .file = std::string{file}, .line = line, .message = "a class has no name", .hint = "Give the class a name."}};
}

CategoryRef unlisted(Category category) {
  check_class_name(category.name, "");
  category.name = clean_class_name(category.name);
  return std::make_shared<const Category>(std::move(category));
}

CategoryRef Categories::add(Category category) {
  const CategoryRef& added = all_.emplace_back(unlisted(std::move(category)));
  if (added->id) by_id_.emplace(*added->id, added);
  by_name_.emplace(added->name, added);
  return added;
}

CategoryRef Categories::with_id(std::int64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

CategoryRef Categories::named(std::string_view name) const {
  auto found = by_name_.find(name);
  if (found == by_name_.end()) found = by_name_.find(clean_class_name(name));
  return found == by_name_.end() ? nullptr : found->second;
}

CategoryRef Categories::intern(std::string_view name) {
  CategoryRef found = named(name);
  return found ? found : add({.name = std::string{name}});
}

bool is_flip_index(std::span<const int> table, std::size_t count) {
  if (table.size() != count) return false;
  for (int slot = 0; slot < std::ssize(table); ++slot)
    if (table[slot] < 0 || table[slot] >= std::ssize(table) || table[table[slot]] != slot) return false;
  return true;
}

}  // namespace augmill
