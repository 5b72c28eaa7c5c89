#pragma once

#include "dataset/formats.hpp"

// A text file for each image, with a row for each object.

namespace augmill {

Dataset open_yolo(const ReadRequest& request);

inline constexpr DatasetFormat yolo_format{.name = "yolo", .open = open_yolo};
inline constexpr DatasetFormat yolo_obb_format{.name = "yolo-obb", .open = open_yolo};

}  // namespace augmill
