#pragma once

#include <string_view>

namespace augmill::ultralytics {

bool is_augmentation_key(std::string_view key);

// A key of YOLOv5 or of Ultralytics 8 that leaves the making of a training image alone.
bool is_trainer_key(std::string_view key);

}  // namespace augmill::ultralytics
