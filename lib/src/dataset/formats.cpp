#include "dataset/formats.hpp"

#include <algorithm>
#include <array>

#include "dataset/coco/format.hpp"
#include "dataset/csv/format.hpp"
#include "dataset/dota/format.hpp"
#include "dataset/folders/format.hpp"
#include "dataset/labelme/format.hpp"
#include "dataset/masks/format.hpp"
#include "dataset/plain/format.hpp"
#include "dataset/voc/format.hpp"
#include "dataset/yolo/format.hpp"

namespace augmill {

std::span<const DatasetFormat> dataset_formats() {
  // In the order of the help, and of detection.
  static constexpr std::array formats{
      yolo_format,  //
      yolo_seg_format, yolo_obb_format, yolo_pose_format, coco_format,    voc_format,   labelme_format,
      dota_format,     csv_format,      masks_format,     folders_format, plain_format,
  };
  return formats;
}

const DatasetFormat* find_format(std::string_view name) {
  const auto found = std::ranges::find(dataset_formats(), name, &DatasetFormat::name);
  return found == dataset_formats().end() ? nullptr : &*found;
}

std::string format_given(const Input& input) {
  constexpr std::array names{"", "none", "yolo", "yolo-obb", "coco", "voc"};  // As LabelFormat has them.
  return input.format.empty() ? names.at(static_cast<std::size_t>(input.labels)) : input.format;
}

std::vector<std::string_view> label_formats() {
  std::vector<std::string_view> names;
  for (const DatasetFormat& format : dataset_formats()) names.push_back(format.name);
  return names;
}

}  // namespace augmill
