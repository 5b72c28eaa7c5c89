#include "dataset/pairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "augmill/error.hpp"
#include "dataset/masks/find_masks.hpp"
#include "dataset/names.hpp"
#include "util/string_escape.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// What would find the images of a pair if they were masks.
Input as_masks(const Input& input, const std::filesystem::path& folder) {
  return {.path = input.path, .masks = folder, .image_suffix = input.image_suffix};
}

// An image may be its own pair: the clean target of steps that spoil it.
bool is_input_itself(const ImagePair& pair, const Input& input) {
  return resolved(pair.folder) == resolved(input.path);
}

void add_pair(Dataset& dataset, ImagePair pair, std::vector<std::string> files) {
  dataset.info.pairs.push_back(std::move(pair));
  for (auto file = files.begin(); Sample & sample : dataset.samples) sample.pairs.push_back(std::move(*file++));
}

}  // namespace

void check_pairs(const Input& input) {
  std::set<std::string> taken{"annotations", "images", "imagesets", "jpegimages", "labels"};
  if (!input.masks.empty()) taken.insert("masks");
  for (const ImagePair& pair : input.pairs) {
    const auto refuse_if = [&](bool wrong, std::string_view why) {
      if (wrong) throw UsageError{fmt::format("--pair {}: {}", printable(pair.name), why)};
    };
    refuse_if(!stays_inside(pair.name) || pair.name.find_first_of("/.") != std::string::npos,
              "the name is that of a folder in OUTPUT, and has no slash or dot");
    refuse_if(!taken.insert(lowered(pair.name)).second, "that name is taken by another folder of OUTPUT");
    refuse_if(!is_folder(pair.folder), printable(pair.folder.native()) + " is not a folder");
  }
}

void leave_out_pairs(const std::filesystem::path& folder, const Input& input, std::vector<std::string>& names) {
  for (const ImagePair& pair : input.pairs)
    if (resolved(pair.folder) != resolved(folder)) leave_out_masks(folder, as_masks(input, pair.folder), names);
}

void add_pairs(Dataset& dataset, const Input& input) {
  for (const ImagePair& pair : input.pairs) {
    std::vector<std::string> files(dataset.samples.size());
    if (is_input_itself(pair, input))
      std::ranges::transform(dataset.samples, files.begin(), &Sample::file);
    else
      files = find_like_masks(dataset, as_masks(input, pair.folder), pair.name);
    add_pair(dataset, pair, std::move(files));
  }
}

bool has_depth_maps(const Dataset& dataset) { return has_folder_beside(dataset.samples, depth_folder); }

void add_depth_maps(Dataset& dataset, const Input& input) {
  dataset.notices.emplace_back("pairs: the depth maps beside the images, which are never interpolated");
  add_pair(dataset, {.name = std::string{depth_folder}, .nearest = true},
           find_like_masks(dataset, as_masks(input, {}), depth_folder));
}

std::string paired_path(std::string_view image, const ImagePair& pair, std::string_view file, bool copied) {
  const auto format = format_by_name(file);
  const bool was_lossy = format == OutputFormat::jpeg || format == OutputFormat::webp;
  const std::string path =
      fmt::format("{}{}", without_extension(image), was_lossy && !copied ? ".png" : extension_of(file));
  return with_folder(path, "images", pair.name)
      .value_or(with_folder(path, "JPEGImages", pair.name).value_or(fmt::format("{}/{}", pair.name, path)));
}

}  // namespace augmill
