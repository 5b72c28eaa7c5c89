#pragma once

#include <cstdint>
#include <filesystem>

#include "augmill/device.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

/// With `automatic`, a data.yaml brings its labels; other labels that are evidently there earn a warning.
enum class LabelFormat : std::uint8_t { automatic, none, yolo, yolo_obb, coco, voc };

/// What to read.
struct Input {
  std::filesystem::path path;  ///< A folder, one picture, or a YOLO data.yaml.
  LabelFormat labels = LabelFormat::automatic;
  std::filesystem::path annotations;    ///< The JSON file of a COCO dataset.
  std::filesystem::path masks;          ///< A folder of PNG masks, named as the pictures are.
  bool labels_in_stored_frame = false;  ///< The labels were made without regard to EXIF orientation.
  bool voc_zero_based = false;          ///< VOC boxes count from 0, not 1.
};

/// Part `index` of `count`, from 0.
struct Shard {
  int index = 0, count = 1;
};

}  // namespace augmill
