#include "dataset/detect_format.hpp"

#include <fmt/core.h>

#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "dataset/names.hpp"
#include "dataset/unused_files.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

// Masks and class folders are told by the names of folders alone, so they count only where no file says more.
std::vector<Detection> detections_in(const Input& input, const Listing& listing, bool with_folders) {
  std::vector<Detection> found;
  for (const DatasetFormat& format : dataset_formats()) {
    const bool is_by_folders = format.name == "masks" || format.name == "folders";
    if (format.detect == nullptr || (is_by_folders && !found.empty()) || (format.name == "folders" && !with_folders))
      continue;
    if (auto detection = format.detect(input, listing)) found.emplace_back(std::move(*detection)).format = format.name;
  }
  return found;
}

void leave_behind(std::span<const Detection> found, DetectedInput& result) {
  if (found.empty()) return;
  for (const Detection& one : found) result.left_behind.emplace(one.format);
  result.warning = fmt::format(
      "these images have labels, such as {}, which are being left behind\n  give {} to carry them along, or --labels "
      "none",
      found.front().evidence, join(found, " or ", [](const Detection& one) { return one.hint; }));
}

}  // namespace

DetectedInput detect_format(const Input& input, const Listing& listing) {
  const std::vector<Detection> found = detections_in(input, listing, input.masks.empty());
  if (found.size() > 1)
    throw UsageError{fmt::format("{}: holds labels of several formats; choose one{}", input.path.native(),
                                 join(found, "", [](const Detection& one) {
                                   return fmt::format("\n  give {} for {}", one.hint, one.evidence);
                                 }))};
  if (!found.empty() && found.front().input)
    return {*found.front().input,
            fmt::format("labels: {}, as {} shows", found.front().input->format, found.front().evidence)};
  DetectedInput none{input, input.masks.empty() ? "labels: none found" : "labels: masks alone"};
  none.input.format = "none";
  leave_behind(found, none);
  return none;
}

std::string hint_of_other_formats(const Input& input, const Listing& listing) {
  if (!input.annotations.empty() || !is_folder(input.path)) return {};
  const std::vector<Detection> found = detections_in({.path = input.path}, listing, false);
  if (std::ranges::any_of(found, [&](const Detection& one) { return input.format.starts_with(one.format); })) return {};
  return join(found, "", [](const Detection& one) {
    const bool needs_format = one.hint.starts_with("--annotations");
    return fmt::format("\n  give {}{} for {}", needs_format ? fmt::format("--labels {} ", one.format) : "", one.hint,
                       one.evidence);
  });
}

DetectedInput warn_of_unasked(const ReadRequest& request) {
  // Class folders are mirrored anyway.
  std::vector<Detection> found = detections_in(request.input, request.listing, false);
  std::erase_if(found, [&](const Detection& one) {
    const bool is_paired_by_name = one.hint.starts_with("--labels") && one.format != "coco" && one.format != "masks";
    return is_paired_by_name && one.input && !finds_labels(*one.input, request);
  });

  DetectedInput unasked{request.input};
  leave_behind(found, unasked);
  return unasked;
}

}  // namespace augmill
