#include <fmt/core.h>

#include "augmill/error.hpp"
#include "dataset/masks/find_masks.hpp"
#include "dataset/masks/format.hpp"
#include "dataset/names.hpp"
#include "dataset/probe.hpp"
#include "util/string_escape.hpp"

namespace augmill {

std::optional<Detection> detect_masks(const Input& input, const Listing& listing) {
  if (!input.masks.empty()) return std::nullopt;
  const auto has_masks_folder = [&](const std::string& name) {
    return has_masks_beside(std::array{sample_at(input.path.native(), name)});
  };
  if (const auto image = probe(listing.images, "", has_masks_folder))
    return detected(
        input, "masks",
        fmt::format("the folder masks beside {}", folder_prefix(*image).empty() ? "INPUT" : folder_prefix(*image)));

  const auto is_mask = [&](const std::string& name) { return name.ends_with("_mask.png"); };
  const auto mask = std::ranges::find_if(listing.images, is_mask);
  if (mask == listing.images.end()) return std::nullopt;
  std::vector<std::string> images = listing.images;
  Detection detection = detected(input, "masks", *mask);
  detection.input->masks = input.path;
  leave_out_masks(input.path, *detection.input, images);
  if (std::ranges::binary_search(images, *mask)) return std::nullopt;  // It is named for no image.
  detection.hint = "--masks " + shell_word(input.path.native());
  return detection;
}

Dataset open_masks(const ReadRequest& request) {
  if (!request.input.masks.empty()) return listed_dataset(request);  // As with any format, the caller adds those.
  Listing listing = request.listing;
  leave_out_masks_beside(listing.images);
  Dataset dataset = listed_dataset({request.input, request.recipe, listing, request.output});
  if (!dataset.samples.empty() && !has_masks_beside(dataset.samples))
    throw UsageError{
        fmt::format("{}: has no folder masks beside a folder images\n  give --masks DIR", request.input.path.native())};
  add_masks_beside(dataset, request.input);
  return dataset;
}

}  // namespace augmill
