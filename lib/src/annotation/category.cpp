#include "annotation/category.hpp"

#include <fmt/core.h>

#include "augmill/error.hpp"

namespace augmill {

// Some formats repeat the name for each object, so a long one would make a small input into a huge output.
void check_class_name(std::string_view name, std::string_view file) {
  constexpr std::size_t max_name_bytes = 1024;
  if (name.size() <= max_name_bytes) return;
  throw InputError{fmt::format("{}{}a class has a name of {} bytes, and the limit is {}", file,
                               file.empty() ? "" : ": ", name.size(), max_name_bytes)};
}

CategoryRef unlisted(Category category) {
  check_class_name(category.name, "");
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
  const auto found = by_name_.find(name);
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
