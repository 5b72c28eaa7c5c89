#include "dataset/formats.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "dataset/names.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

namespace augmill {

bool DatasetFormat::takes_extension_of(std::string_view file) const {
  return is_listed(to_lower(extension_of(file)), extensions);
}

std::span<const DatasetFormat* const> dataset_formats() {
  static constexpr std::array formats{&yolo_format,    &yolo_seg_format,    &yolo_obb_format,   &yolo_pose_format,
                                      &coco_format,    &voc_format,         &labelme_format,    &dota_format,
                                      &csv_format,     &imagefolder_format, &webdataset_format, &masks_format,
                                      &folders_format, &captions_format,    &plain_format};
  return formats;
}

const DatasetFormat* find_format(std::string_view name) {
  const auto found = std::ranges::find(dataset_formats(), name, &DatasetFormat::name);
  return found == dataset_formats().end() ? nullptr : *found;
}

const DatasetFormat* detect_format(const Evidence& evidence) {
  for (const DatasetFormat* format : dataset_formats())
    if (format->detect != nullptr && format->takes_extension_of(evidence.file.name()) && format->detect(evidence))
      return format;
  return nullptr;
}

std::vector<std::string_view> label_formats() {
  std::vector<std::string_view> names;
  for (const DatasetFormat* format : dataset_formats()) names.push_back(format->name);
  return names;
}

}  // namespace augmill
