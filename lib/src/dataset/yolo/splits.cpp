#include "dataset/yolo/splits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "augmill/error.hpp"
#include "dataset/listing.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

namespace fs = std::filesystem;

// Unlike is_within, it follows no link: labels lie beside a linked images folder, not beside its target.
bool lies_in(const fs::path& path, const fs::path& folder) {
  return (path / "").native().starts_with((folder / "").native());
}

// As written; then without "../", as Ultralytics does for Roboflow's exports; then as a path of another machine.
std::optional<fs::path> locate(const fs::path& base, const std::string& entry) {
  if (is_there(base / entry)) return spelled_out(base / entry);
  const std::string path = with_slashes(entry);
  const std::string plain = path.starts_with("../") ? path.substr(3) : path;
  if (is_there(base / plain)) return spelled_out(base / plain);
  if (const auto end = find_by_end(base, fs::path{path}.lexically_normal().native(), 2))
    return spelled_out(base / *end);
  return std::nullopt;
}

fs::path base_of(const fs::path& file, const YoloConfig& config) {
  fs::path folder = spelled_out(file.parent_path());
  const std::string& train = config.splits.front().entries.front();
  for (const fs::path& base : {spelled_out(folder / config.path), folder})
    if (locate(base, train)) return base;
  if (!config.path.empty() && locate(config.path, train)) return spelled_out(config.path);
  if (const auto end = find_by_end(folder, spelled_out(with_slashes(config.path)).native());
      end && !config.path.empty() && locate(folder / *end, train))
    return folder / *end;
  return folder;
}

struct Sources {
  std::string key;
  std::vector<fs::path> folders, images;
};

// An image that is not there stays in the list, to fail by name.
void read_list(const fs::path& list, const fs::path& base, Sources& sources, std::vector<std::string>& warnings) {
  const std::string text = read_text(list, list.native());
  std::size_t unread = 0;
  for (const std::string_view line : lines_of(text)) {
    if (line.empty()) continue;
    if (!format_by_name(line) && !is_unread_format(line)) {
      ++unread;
      continue;
    }
    const std::string entry{line};
    const bool beside_list = entry.starts_with("./") || !is_there(base / entry);
    auto image = locate(beside_list ? list.parent_path() : base, entry);
    if (!image) image = locate(base, entry);
    if (const fs::path expected = spelled_out(list.parent_path() / entry); !image)
      image = lies_in(expected, base) ? expected : base / expected.filename();
    sources.images.push_back(*image);
  }
  if (unread > 0)
    warnings.push_back(
        fmt::format("left out {} lines of {} that name no image that augmill reads", unread, list.filename().native()));
}

// `base`, unless images lie outside it: then the deepest folder that holds them and their labels.
fs::path root_of(const fs::path& base, const std::vector<Sources>& all) {
  std::optional<fs::path> common;
  const auto cover = [&](const fs::path& folder) {
    if (!common) common = folder;
    while (!lies_in(folder, *common)) common = common->parent_path();
  };
  for (const Sources& sources : all) {
    std::ranges::for_each(sources.folders, cover);
    for (const fs::path& image : sources.images) cover(image.parent_path());
  }
  if (!common || lies_in(*common, base)) return base;
  return common->filename() == "images" ? common->parent_path() : *common;
}

}  // namespace

FoundSplits find_splits(const fs::path& file, const YoloConfig& config, const SearchFolder& search) {
  if (config.splits.empty() || config.splits.front().key != "train")
    throw InputError{fmt::format("{}: has no train split", file.native())};
  const fs::path base = base_of(file, config);
  FoundSplits found;
  std::vector<Sources> all;
  for (const auto& [key, entries] : config.splits) {
    Sources& sources = all.emplace_back(Sources{key});
    for (const std::string& entry : entries) {
      const auto path = locate(base, entry);
      const std::string missing = fmt::format("{}: {}: \"{}\" is not in {}", file.native(), key, entry, base.native());
      if (!path && key == "train") throw InputError{missing};
      if (!path)
        found.warnings.push_back(missing + ", and is left out");
      else if (is_folder(*path))
        sources.folders.push_back(*path);
      else if (format_by_name(entry))
        sources.images.push_back(*path);
      else
        read_list(*path, base, sources, found.warnings);
    }
  }

  found.root = root_of(base, all);
  for (const Sources& sources : all) {
    FoundSplit& split = found.splits.emplace_back(FoundSplit{sources.key});
    for (const fs::path& folder : sources.folders) {
      split.folders.push_back(folder == found.root ? "" : folder.lexically_relative(found.root).native() + '/');
      for (const std::string& name : search(folder)) split.in_folders.push_back(split.folders.back() + name);
    }
    for (const fs::path& image : sources.images) split.listed.push_back(image.lexically_relative(found.root));
  }
  return found;
}

}  // namespace augmill
