#include "dataset/image_index.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <utility>

#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

std::string reversed_key(std::string_view name) { return std::string{name.rbegin(), name.rend()} + '/'; }

std::string normal_name(std::string_view path) {
  constexpr std::size_t longest_path = 4096;
  std::string name = with_slashes(path.substr(path.size() - std::min(path.size(), longest_path)));
  if (name.find("./") == std::string::npos && name.find("//") == std::string::npos) return name;
  return std::filesystem::path{name}.lexically_normal();
}

}  // namespace

void ImageIndex::build() const {
  if (!keys_.empty()) return;
  std::vector<std::pair<std::string, std::uint32_t>> entries;
  for (std::uint32_t position = 0; position < images_.size(); ++position) {
    const std::string name = case_fold(with_slashes(images_[position].name()));
    entries.emplace_back(reversed_key(name), position);
    entries.emplace_back(reversed_key(without_extension(name)), position);
    folder_names_.emplace(base_name(folder_of(name)));
  }
  std::ranges::sort(entries);
  for (auto& [key, position] : entries) {
    keys_.push_back(std::move(key));
    positions_.push_back(position);
  }
  for (std::uint32_t position = 0; position < images_.size(); ++position) positions_.push_back(position);
}

ImageIndex::Found ImageIndex::find_end(std::string_view end, bool is_whole) const {
  const std::string key = reversed_key(end);
  const auto compared = [&](std::string_view other) { return is_whole ? other : other.substr(0, key.size()); };
  const auto range = std::ranges::equal_range(keys_, std::string_view{key}, {}, compared);
  return Found{positions_}.subspan(range.begin() - keys_.begin(), range.size());
}

ImageIndex::Found ImageIndex::find(std::string_view path, std::string_view folder) const {
  if (path.empty()) return {};
  build();
  const std::string name = normal_name(path);
  for (const std::string& whole : {normal_name(std::string{folder} + name), name}) {
    const auto exact = std::ranges::lower_bound(images_, whole, {}, &File::name);
    if (exact != images_.end() && exact->name() == whole)
      return Found{positions_}.subspan(keys_.size() + (exact - images_.begin()), 1);
    if (const Found found = find_end(case_fold(whole), true); !found.empty()) return found;
  }
  const std::string key = case_fold(name), own = case_fold(folder);
  if (const Found found = find_end(key, false); !found.empty()) return found;

  // A missing cats/1.jpg is not dogs/1.jpg. But if no folder is called cats, that folder was renamed or moved.
  const bool is_foreign = key.starts_with('/') || key.starts_with("../") || key.find(":/") != std::string::npos ||
                          !folder_names_.contains(std::string{base_name(folder_of(key))});
  for (std::size_t slash = key.find('/'); slash != std::string::npos; slash = key.find('/', slash + 1)) {
    const std::string end = key.substr(slash + 1);
    if (const Found found = find_end(own + end, true); !found.empty()) return found;
    if (const Found found = find_end(end, !is_foreign); !found.empty()) return found;
  }
  return {};
}

ImageIndex::Found ImageIndex::find_by_suffix(std::string_view path) const {
  build();
  const std::string key = case_fold(normal_name(path));
  for (std::string_view end = key;; end.remove_prefix(end.find('/') + 1))
    if (const Found found = find_end(end, false); !found.empty() || end.find('/') == std::string_view::npos)
      return found;
}

std::optional<std::uint32_t> ImageIndex::choose(Found found, std::string_view file, std::optional<Split> split) const {
  if (found.size() == 1) return found.front();
  std::optional<std::uint32_t> chosen;
  std::pair<bool, std::size_t> best;
  for (const std::uint32_t& position : found) {
    const std::string& name = images_[position].name();
    const std::pair rank{split_of_folders(folder_of(name)).value_or(Split::train) == split.value_or(Split::train),
                         shared_folders_size(name, file)};
    if (rank == best) chosen.reset();
    if (rank > best || &position == found.data()) std::tie(best, chosen) = std::pair{rank, position};
  }
  return chosen;
}

}  // namespace augmill
