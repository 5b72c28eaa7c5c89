#include "dataset/open.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <system_error>

#include "augmill/error.hpp"
#include "dataset/detect_format.hpp"
#include "dataset/formats.hpp"
#include "dataset/masks/find_masks.hpp"
#include "dataset/names.hpp"
#include "recipe/sample_plan.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

std::string format_asked(const Input& input) {
  constexpr std::array names{"", "none", "yolo", "yolo-obb", "coco", "voc"};  // As LabelFormat has them.
  if (!input.format.empty()) return input.format;
  if (input.labels != LabelFormat::automatic) return names.at(static_cast<std::size_t>(input.labels));
  if (!input.annotations.empty()) return "coco";
  return is_yaml(input.path) ? "yolo" : "";
}

void check_flags(const Input& input) {
  const auto refuse_if = [](bool wrong, const char* message) {
    if (wrong) throw UsageError{message};
  };
  refuse_if(!input.annotations.empty() && input.format != "coco", "--annotations goes with --labels coco only");
  refuse_if(input.voc_zero_based && input.format != "voc", "--voc-zero-based goes with --labels voc only");
  refuse_if(is_yaml(input.path) && !input.format.starts_with("yolo"),
            "a data.yaml brings YOLO labels\n  for other labels or none, give a folder of images as INPUT");
  if (!input.masks.empty() && !is_folder(input.masks))
    throw UsageError{fmt::format("--masks {}: is not a folder", input.masks.native())};
}

// Whether the recipe is seen to mirror an image in some dozens of draws.
bool may_mirror(const Recipe& recipe) {
  constexpr Size size{2048, 2048};
  for (int copy = 0; copy < 64; ++copy) {
    try {
      if (mirrors(chain_of({size}, sample_plan(recipe, "", copy, {size})))) return true;
    } catch (const InputError&) {
      return false;  // The recipe is for other sizes. Each image is checked again as it is mirrored.
    }
  }
  return false;
}

void refuse_blind_mirror(const DatasetInfo& info, const Recipe& recipe) {
  const auto all = info.categories.all();
  const auto unpaired = std::ranges::find_if(
      all, [](const CategoryRef& category) { return category->keypoints.size() > 1 && category->flip_index.empty(); });
  if (unpaired == all.end() || !may_mirror(recipe)) return;
  throw UsageError{
      fmt::format("the recipe mirrors images, but no partner is known for the left and right keypoints of \"{}\"\n"
                  "  give the {} a flip_idx, or take the flips and transposes out of the recipe",
                  (*unpaired)->name, info.format == "coco" ? "category" : "data.yaml")};
}

void require_images(const Dataset& dataset, const Input& input) {
  if (!dataset.samples.empty()) return;
  std::string message = printable(input.path.native()) +
                        ": no images found\n  augmill takes .jpg .jpeg .jpe .jfif .mpo .png and .webp, in any folder "
                        "that is not hidden";
  for (const std::string& warning : dataset.warnings) message += "\n  " + warning;
  throw UsageError{message};
}

Dataset open_format(Input input, const Recipe& recipe, const OpenOptions& options) {
  input.format = format_asked(input);
  const bool is_unasked = input.format.empty() && input.masks.empty();
  if (input.format.empty()) input.format = "none";
  const DatasetFormat* format = find_format(input.format);
  if (format == nullptr) throw UsageError{fmt::format("--labels: there is no format called {}", input.format)};
  check_flags(input);

  Listing listing;
  if (is_folder(input.path)) {
    listing = list_folder(input.path, options.output, input.format == "none" ? options.enough : all_images);
    if (!input.masks.empty()) leave_out_masks(input.path, input, listing.images);
  }
  Dataset dataset = format->open({input, recipe, listing, options.output});
  if (!input.masks.empty()) add_masks(dataset, input);
  if (is_unasked) std::ranges::move(warn_of_unasked(input, dataset.samples), std::back_inserter(dataset.warnings));
  return dataset;
}

}  // namespace

Dataset open_dataset(const Input& input, const Recipe& recipe, const OpenOptions& options) try {
  if (std::error_code error; !std::filesystem::exists(std::filesystem::status(input.path, error)))
    throw UsageError{fmt::format("{}: cannot be read: {}", printable(input.path.native()), error.message())};
  Dataset dataset = open_format(input, recipe, options);
  require_images(dataset, input);
  refuse_blind_mirror(dataset.info, recipe);
  return dataset;
} catch (const InputError& error) {
  throw UsageError{error.what()};  // No image can do without the file.
}

}  // namespace augmill
