#include "dataset/open.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "augmill/error.hpp"
#include "dataset/detect_format.hpp"
#include "dataset/formats.hpp"
#include "dataset/masks/find_masks.hpp"
#include "dataset/names.hpp"
#include "dataset/namesakes.hpp"
#include "dataset/pairs.hpp"
#include "dataset/unread_images.hpp"
#include "dataset/unused_files.hpp"
#include "dataset/used_files.hpp"
#include "dataset/yolo/format.hpp"
#include "recipe/sample_plan.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

// Empty where a version 1 recipe was given no labels.
std::string format_asked(const Input& input, const Recipe& recipe) {
  std::string asked = format_given(input);
  if (!asked.empty() && asked != "auto") return asked;
  if (!input.annotations.empty()) return has_extension(input.annotations.native(), ".csv") ? "csv" : "coco";
  if (!input.file_column.empty() || !input.label_column.empty()) return "csv";
  if (is_yolo_index(input.path)) return "yolo";
  return recipe.version > 1 ? "auto" : asked;
}

void check_flags(const Input& input) {
  const auto refuse_if = [](bool wrong, const char* message) {
    if (wrong) throw UsageError{message};
  };
  refuse_if(!input.annotations.empty() && input.format != "coco" && input.format != "csv",
            "--annotations goes with --labels coco or csv only");
  refuse_if(!(input.file_column + input.label_column).empty() && input.format != "csv",
            "--file-column and --label-column go with --labels csv only");
  refuse_if(input.voc_zero_based && input.format != "voc", "--voc-zero-based goes with --labels voc only");
  refuse_if(is_yolo_index(input.path) && !input.format.starts_with("yolo"),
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
  if (!std::ranges::all_of(dataset.samples, &Sample::is_unread)) return;
  std::string message = printable(input.path.native()) +
                        ": no images found\n  augmill takes .jpg .jpeg .jpe .jfif .mpo .png .webp .tif .tiff .bmp and "
                        ".npy, in any folder that is not hidden";
  for (const std::string& warning : dataset.warnings) message += "\n  " + warning;
  throw UsageError{message};
}

// Version 1 augments every folder of some formats.
void warn_of_augmented_splits(Dataset& dataset, const Recipe& recipe) {
  if (recipe.augment != Augment::by_format || dataset.info.holds_out) return;
  std::vector<Split> held_out = splits_in(dataset.samples);
  std::erase(held_out, Split::train);
  if (held_out.empty()) return;
  const auto folder_of_split = [&](Split split) {
    const Sample& first = *std::ranges::find(dataset.samples, split, &Sample::split);
    return first.layout_length > 0 ? first.layout() : std::string{name_of(split)};
  };
  dataset.warnings.push_back(
      fmt::format("the images of {} are augmented too, as in any version 1 recipe\n"
                  "  give --augment train to hold them out, or \"augment\": \"all\" in the recipe if it is meant",
                  join(held_out, " and ", folder_of_split)));
}

// What looks like labels is either read or named.
void report_unused_files(Dataset& dataset, const Input& input, bool must_read_some) {
  if (must_read_some && !dataset.unused.empty() && !has_any_labels(dataset))
    throw UsageError{
        fmt::format("{}: no image was paired with a label{}", input.path.native(),
                    join(dataset.unused, "", [](const UnusedFiles& one) { return "\n  " + one.message; }))};
  for (const UnusedFiles& unused : dataset.unused) dataset.warnings.push_back(unused.message);
}

Dataset open_or_hint(const DatasetFormat& format, const ReadRequest& request) try {
  return format.open(request);
} catch (const Error& error) {
  const std::string hint = hint_of_other_formats(request.input, request.listing);
  if (hint.empty()) throw;
  throw UsageError{error.what() + hint};
}

// Opens a settled format, with the masks and pairs that go with it. It takes those out of the listing's images.
Dataset open_with_masks(const DatasetFormat& format, const ReadRequest& request, Listing& listing, bool is_auto) {
  const Input& input = request.input;
  const bool is_index = is_yolo_index(input.path);
  if (input.format != "coco" && input.format != "csv") admit_unread(listing);  // Those two copy no image unread.
  leave_out_pairs(input.path, input, listing.images);

  // Objects may have masks beside them, as in images/, labels/ and masks/.
  const bool seeks_masks = input.masks.empty() && (is_auto || request.recipe.version > 1) && input.format != "none" &&
                           input.format != "folders";
  if (!input.masks.empty()) leave_out_masks(input.path, input, listing.images);
  if (seeks_masks) leave_out_masks_beside(listing.images);
  const bool seeks_depth =
      std::ranges::count(input.pairs, depth_folder, &ImagePair::name) == 0 && (is_index || is_auto);
  if (seeks_depth) leave_out_masks_beside(listing.images, depth_folder);

  Dataset dataset = open_or_hint(format, request);
  std::vector<std::string> unread;
  if (!dataset.info.has_index && (is_index || is_folder(input.path)))
    unread = keep_held_out_unread(dataset, request.recipe);
  if (!input.masks.empty()) add_masks(dataset, input);
  if (seeks_masks && has_masks_beside(dataset.samples)) add_masks_beside(dataset, input);
  add_pairs(dataset, input);
  if (seeks_depth && has_depth_maps(dataset)) add_depth_maps(dataset, input);
  warn_of_unread(dataset, listing, unread);
  return dataset;
}

Dataset open_format(Input input, const Recipe& recipe, const OpenOptions& options) {
  const bool is_auto_typed = input.format == "auto";
  input.format = format_asked(input, recipe);
  const bool is_unasked = input.format.empty(), is_detected = input.format == "auto";
  const bool is_declined = input.format == "none", is_plain = (is_unasked || is_declined) && input.masks.empty();

  Listing listing;
  if (is_folder(input.path)) listing = list_folder(input.path, options.output, is_plain ? options.enough : all_images);
  const bool is_listed_whole = !is_plain || listing.images.size() < options.enough;
  check_pairs(input);
  leave_out_pairs(input.path, input, listing.images);
  OtherArrays arrays = recipe.version == 1 ? leave_out_other_arrays(input.path, recipe.input, listing) : OtherArrays{};
  const ReadRequest request{input, recipe, listing, options.output, is_detected || recipe.version > 1};

  DetectedInput detected;
  if (is_detected) input = (detected = detect_format(input, listing)).input;
  if (is_unasked && input.masks.empty()) detected = warn_of_unasked(request);
  if (is_unasked) input.format = "none";

  const DatasetFormat* format = find_format(input.format);
  if (format == nullptr) throw UsageError{fmt::format("--labels: there is no format called {}", input.format)};
  check_flags(input);
  Dataset dataset = open_with_masks(*format, request, listing, is_detected || is_auto_typed);
  warn_of_other_arrays(dataset, input.path, std::move(arrays));
  if (!is_declined && is_listed_whole) find_unused_files(dataset, request, detected.left_behind);

  const bool shares_stems =
      recipe.output.format != OutputFormat::same || std::ranges::any_of(dataset.samples, [](const Sample& sample) {
        return !sample.sidecars.empty() || !sample.pairs.empty();
      });
  if (shares_stems && !dataset.info.has_index) leave_out_namesakes(dataset);

  if (is_detected) dataset.notices.insert(dataset.notices.begin(), detected.notice);
  if (detected.warning) dataset.warnings.push_back(*detected.warning);
  report_unused_files(dataset, input, options.requires_labels && (is_auto_typed || input.format != "none"));
  warn_of_augmented_splits(dataset, recipe);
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
  if (options.blames_dataset) throw;
  throw UsageError{error.what()};  // No image can do without the file.
}

}  // namespace augmill
