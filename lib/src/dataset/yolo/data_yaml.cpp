#include "dataset/yolo/data_yaml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// Paths here are absolute and normal. They are only computed with: the table says which of them exist.
class SplitFinder {
 public:
  using Path = std::filesystem::path;

  SplitFinder(Reading& reading, DataYaml& yaml)
      : reading_(reading), files_(reading.files), yaml_(yaml), base_(find_base()) {}

  void find() && {
    for (const auto& [key, entries] : yaml_.config.splits) {
      FoundSplit& split = yaml_.splits.emplace_back(
          FoundSplit{key == "minival" ? Split::minival : split_named(key).value_or(Split::val)});
      for (const std::string& entry : entries) add_entry(entry, split);
    }
    Path root = base_;
    if (common_ && !is_within(*common_, base_))
      root = common_->filename() == "images" ? common_->parent_path() : *common_;
    yaml_.root = name_of(root);

    // The dataset's folder may hold far more than the dataset, so it is listed whole only if something is not in place.
    const bool is_in_place = std::ranges::all_of(yaml_.splits, &std::string::empty, &FoundSplit::missing) &&
                             std::ranges::all_of(folders_, [](const std::string& folder) {
                               return with_folder(folder, "images", "").has_value();
                             });
    if (!is_in_place && root == base_) files_.mount(yaml_.root);
    for (const std::string& folder : folders_) {
      const auto labels = with_folder(folder, "images", "labels");
      files_.mount(name_of(labels ? folder.substr(0, shared_folders_size(folder, *labels)) : folder));
    }
    files_.mount(yaml_.root, false);
    const Path& output = reading_.options.output;
    if (!output.empty() &&
        (resolved(output) == resolved(root) || resolved(output) == resolved(yaml_.file.path().parent_path())))
      throw UsageError{Diagnostic{.file = output, .message = "OUTPUT is the folder of the dataset itself"}};
  }

 private:
  [[nodiscard]] std::string name_of(const Path& path) const { return files_.source().name_of(path); }
  [[nodiscard]] bool exists(const Path& path) const { return files_.exists(name_of(path)); }

  // The longest end of a path from another machine that names something in `folder`. It has no "..".
  [[nodiscard]] std::optional<Path> find_by_end(const Path& folder, std::string_view path, int least_parts) const {
    path.remove_prefix(path.size() - std::min<std::size_t>(path.size(), 4096));
    for (; std::ranges::count(path, '/') + 1 >= least_parts; path.remove_prefix(path.find('/') + 1)) {
      if (stays_inside(path) && exists(folder / path)) return folder / path;
      if (path.find('/') == std::string_view::npos) break;
    }
    return std::nullopt;
  }

  // As written; then without "../", as Ultralytics does for Roboflow's exports; then as a path of another machine.
  [[nodiscard]] std::optional<Path> locate(const Path& folder, const std::string& entry) const {
    const std::string path = with_slashes(entry), plain = path.starts_with("../") ? path.substr(3) : path;
    for (const Path& place : {folder / entry, folder / plain})
      if (exists(place)) return absolute_path(place);
    return find_by_end(folder, Path{path}.lexically_normal().native(), 2);
  }

  [[nodiscard]] Path find_base() const {
    const std::string &train = yaml_.config.splits.front().entries.front(), &stated = yaml_.config.path;
    Path folder = yaml_.file.path().parent_path();
    for (const Path& base : {absolute_path(folder / stated), folder, files_.source().root()})
      if (locate(base, train)) return base;
    if (stated.empty()) return folder;
    if (locate(absolute_path(stated), train)) return absolute_path(stated);
    const auto end = find_by_end(folder, absolute_path(with_slashes(stated)).native(), 1);
    return end && locate(*end, train) ? *end : folder;
  }

  void cover(const Path& folder) {
    if (!folders_.insert((folder / "").native()).second) return;
    if (!common_) common_ = folder;
    while (!is_within(folder, *common_)) common_ = common_->parent_path();
  }

  void add_image(const Path& image, FoundSplit& split) {
    split.listed.push_back(name_of(image));
    cover(image.parent_path());
  }

  void add_entry(const std::string& entry, FoundSplit& split) {
    const auto path = locate(base_, entry);
    if (!path) {
      split.missing = entry;
    } else if (files_.is_folder(name_of(*path))) {
      split.folders.push_back(name_of(*path));
      cover(*path);
    } else if (is_image_name(entry)) {
      add_image(*path, split);
    } else {
      files_.mount(name_of(*path));
      read_list(files_.expect(name_of(*path)), split);
    }
  }

  // An image that is not there stays in the list, to fail by name.
  void read_list(File list, FoundSplit& split) {
    reading_.claims.claim(list, Role::config);
    reading_.picks_images = true;
    const Path own = list.path().parent_path();
    for (const std::string text = list.text(); const std::string_view line : split_lines(text)) {
      if (line.empty()) continue;
      const std::string entry{line};
      auto image = locate(entry.starts_with("./") || !exists(base_ / entry) ? own : base_, entry);
      if (!image) image = locate(base_, entry);
      if (const Path expected = absolute_path(own / entry); !image)
        image = is_within(expected, base_) ? expected : base_ / expected.filename();
      if (is_image_name(entry) || exists(*image))
        add_image(*image, split);
      else
        reading_.dataset.warnings.push_back(
            fmt::format("left out a line of {} that names no image: {}", list.name(), entry));
    }
  }

  Reading& reading_;
  FileTable& files_;
  DataYaml& yaml_;
  Path base_;
  std::set<std::string> folders_;  // Of images, with a "/" at the end.
  std::optional<Path> common_;     // The deepest folder that holds them all.
};

// In a folder that has several, the one that is called data.yaml comes alone.
std::vector<File> data_yamls(Reading& reading) {
  std::vector<File> found;
  for (const File file : reading.claimed_as(Role::unclaimed))
    if (is_listed(to_lower(extension_of(file.name())), ".yaml .yml") && is_yolo_config(file.text_head()))
      found.push_back(file);
  std::erase_if(found, [&](File file) {
    const File preferred = reading.files.find(folder_prefix(file.name()) + "data.yaml");
    return preferred != file && std::ranges::count(found, preferred) > 0;
  });
  return found;
}

DataYaml read_data_yaml(Reading& reading, File file) {
  reading.claims.claim(file, Role::config);
  DataYaml yaml{.file = file, .text = file.text(max_config_bytes)};
  yaml.config = parse_yolo_config(yaml.text, file.name());
  return yaml;
}

}  // namespace

void find_data_yaml(Reading& reading) {
  const Input& input = reading.input;
  const DatasetFormat* asked = reading.format_asked();
  const bool has_index = coco_format.takes_extension_of(input.annotations.native()) ||
                         csv_format.takes_extension_of(input.annotations.native());
  if ((asked != nullptr && asked->open != yolo_format.open) || has_index) return;
  const bool is_input =
      reading.input_file && is_listed(to_lower(extension_of(reading.input_file.name())), ".yaml .yml");
  const std::vector<File> found = is_input ? std::vector{reading.input_file} : data_yamls(reading);
  if (found.empty()) return;
  if (found.size() > 1) {
    Input first = input;
    first.path /= found[0].name();
    throw UsageError{Diagnostic{
        .file = found[0].name(),
        .other = found[1].name(),
        .message =
            fmt::format("INPUT has {} data.yaml files, including this one and {}, and their class numbers may differ",
                        found.size(), found[1].name()),
        .hint = "Give one of them as INPUT, or several to join them by class name.",
        .retry = std::make_shared<const Input>(std::move(first))}};
  }

  DataYaml yaml = read_data_yaml(reading, found.front());
  const bool has_train = !yaml.config.splits.empty() && yaml.config.splits.front().key == "train";
  if (is_input && !has_train)
    throw InputError{Diagnostic{.file = yaml.file.name(), .message = "the file names no train split"}};
  if (!input.images.empty()) reading.files.mount("");
  if (has_train && input.images.empty()) SplitFinder{reading, yaml}.find();
  reading.data_yaml = std::make_shared<const DataYaml>(std::move(yaml));
}

std::optional<DataYaml> find_names_in_yaml(Reading& reading) {
  const std::vector<File> found = data_yamls(reading);
  return found.size() == 1 ? std::optional{read_data_yaml(reading, found.front())} : std::nullopt;
}

}  // namespace augmill
