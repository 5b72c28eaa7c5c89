#include "dataset/formats.hpp"

#include <algorithm>
#include <array>

#include "dataset/coco/format.hpp"
#include "dataset/plain/format.hpp"
#include "dataset/voc/format.hpp"
#include "dataset/yolo/format.hpp"

namespace augmill {

std::span<const DatasetFormat> dataset_formats() {
  static constexpr std::array formats{
      yolo_format, yolo_obb_format, coco_format, voc_format, plain_format,
  };
  return formats;
}

const DatasetFormat* find_format(std::string_view name) {
  const auto found = std::ranges::find(dataset_formats(), name, &DatasetFormat::name);
  return found == dataset_formats().end() ? nullptr : &*found;
}

}  // namespace augmill
