#include "dataset/csv/image_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "dataset/names.hpp"
#include "util/unicode.hpp"

namespace augmill {

ImageIndex::ImageIndex(std::span<const std::string> names) : names_(names) {
  for (const std::string& name : names) {
    const std::uint32_t number = numbers_.emplace_back(numbers_.size());
    const std::string whole = '/' + folded(name);
    for (const std::string_view path : {std::string_view{whole}, without_extension(whole)}) {
      by_end_[std::string{path}].push_back(number);
      for (std::size_t slash = 0; slash != std::string_view::npos; slash = path.find('/', slash + 1))
        by_end_[std::string{path.substr(slash + 1)}].push_back(number);
    }
  }
}

std::span<const std::uint32_t> ImageIndex::find_end(const std::string& end) const {
  const auto found = by_end_.find(end);
  return found == by_end_.end() ? std::span<const std::uint32_t>{} : found->second;
}

std::span<const std::uint32_t> ImageIndex::find(std::string_view cell, std::string_view folder) const {
  constexpr std::size_t longest_path = 4096;
  if (cell.empty() || cell.size() > longest_path) return {};
  const auto normal = [](const std::string& path) {
    return path.find("./") == std::string::npos ? path : std::filesystem::path{path}.lexically_normal().native();
  };
  const std::string path = normal(with_slashes(cell)), beside = normal(fmt::format("{}{}", folder, path));
  for (const std::string& name : {beside, path}) {
    if (const auto exact = std::ranges::lower_bound(names_, name); exact != names_.end() && *exact == name)
      return std::span{numbers_}.subspan(exact - names_.begin(), 1);
    if (const auto found = find_end('/' + folded(name)); !found.empty()) return found;
  }

  // Of a relative path, only whole names count: a missing cats/1.jpg is not dogs/1.jpg.
  const bool is_foreign = path.starts_with('/') || path.starts_with("../") || path.find(":/") != std::string::npos;
  const std::string key = folded(path), own = '/' + folded(folder);
  if (const auto found = find_end(key); !found.empty()) return found;
  for (std::size_t slash = key.find('/'); slash != std::string::npos; slash = key.find('/', slash + 1)) {
    const std::string end = key.substr(slash + 1);
    for (const std::string& name : {own + end, is_foreign ? end : '/' + end})
      if (const auto found = find_end(name); !found.empty()) return found;
  }
  return {};
}

}  // namespace augmill
