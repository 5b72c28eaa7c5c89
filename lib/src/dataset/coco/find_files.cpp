#include "dataset/coco/find_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <regex>

#include "dataset/coco/format.hpp"
#include "dataset/names.hpp"
#include "dataset/probe.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// "train2017" of "annotations/instances_train2017.json".
std::string tag_of(std::string_view name) {
  const std::string_view stem = without_extension(last_part(name));
  return std::string{stem.substr(stem.rfind('_') + 1)};
}

void prefer_instances(std::vector<std::string>& names) {
  const auto is_other = [](const std::string& name) { return !last_part(name).starts_with("instances_"); };
  if (!std::ranges::all_of(names, is_other)) std::erase_if(names, is_other);
}

}  // namespace

bool looks_like_coco(const std::filesystem::path& file) {
  const std::string text = beginning_of(file);
  const auto has = [&](const char* key) { return text.find(key) != std::string::npos; };
  return (has("\"images\"") && (has("\"file_name\"") || has("\"categories\""))) ||
         (has("\"annotations\"") && (has("\"image_id\"") || has("\"categories\"")));
}

std::optional<Split> split_of_coco_file(std::string_view name) {
  const std::string path{without_extension(name)};
  const std::regex word{"[A-Za-z]+"};
  std::optional<Split> last;
  for (std::sregex_iterator match{path.begin(), path.end(), word}, end; match != end; ++match)
    if (const auto split = split_named(match->str())) last = split;
  return last;
}

std::vector<std::string> find_coco_files(const std::filesystem::path& root, const Listing& listing) {
  constexpr std::size_t most_files = 64;  // More are some other format's, with a file for each image.
  std::map<std::string, std::vector<std::string>> by_folder;
  for (const std::string& name : listing.others)
    if (has_extension(name, ".json") && std::ranges::count(name, '/') < 3)
      by_folder[folder_prefix(name)].push_back(name);
  std::vector<std::string> found;
  for (const auto& [folder, names] : by_folder)
    if (names.size() <= most_files)
      std::ranges::copy_if(names, std::back_inserter(found),
                           [&](const std::string& name) { return looks_like_coco(root / name); });
  prefer_instances(found);
  return found;
}

std::vector<std::string> image_folders_for(std::string_view name) {
  const std::string own = folder_prefix(name), tag = tag_of(name), above = folder_prefix(folder_of(name));
  return {own,
          own + "images/",
          above + tag + '/',
          above + "images/" + tag + '/',
          above + tag + "/images/",
          own + tag + '/',
          own + "data/",
          above + "images/",
          above};
}

std::optional<Detection> detect_coco(const Input& input, const Listing& listing) {
  if (const std::vector<std::string> names = find_coco_files(input.path, listing); !names.empty()) {
    Detection detection = detected(input, "coco", names.front());
    if (names.size() == 1 ||
        !std::ranges::all_of(names, [](const std::string& name) { return split_of_coco_file(name).has_value(); }))
      detection.hint = "--annotations " + shell_word((input.path / names.front()).native());
    return detection;
  }
  // INPUT may be one folder of images of the original layout.
  if (listing.images.empty()) return std::nullopt;
  const std::filesystem::path folder = spelled_out(input.path);
  std::vector<std::string> beside;
  for (const auto& file : files_in(folder.parent_path() / "annotations", {".json"}))
    if ((tag_of(file.native()) == folder.filename() || folder.filename() == "images") && beside.size() < 8 &&
        looks_like_coco(file))
      beside.push_back(file);
  prefer_instances(beside);
  if (beside.empty()) return std::nullopt;
  Detection detection = detected(input, "coco", fmt::format("../annotations/{}", last_part(beside.front())));
  detection.input->annotations = beside.front();
  detection.hint = "--annotations " + shell_word((input.path / detection.evidence).native());
  if (beside.size() > 1) detection.input.reset();
  return detection;
}

}  // namespace augmill
