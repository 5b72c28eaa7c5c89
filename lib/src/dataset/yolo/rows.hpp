#pragma once

#include <string>
#include <string_view>

#include "annotation/annotations.hpp"
#include "dataset/yolo/config.hpp"

// The label file of one image: a row for each object, in fractions of the image's size.

namespace augmill {

// An object's native record.
struct YoloRow {
  std::string fields;  // All but the class and the confidence, as they were typed.
};

// The category that a data.yaml describes, whether or not it has a name for it.
Category yolo_category(std::int64_t id, const YoloConfig& config);

// Throws InputError, naming the line.
Annotations parse_yolo_rows(std::string_view text, std::string_view origin, const Frame& frame,
                            const YoloConfig& config, const Categories& categories, bool requires_names = false);

// Whether a row that is too long for a box could be a box and keypoints, or a box and other fields, and so no polygon.
bool could_be_pose(std::string_view row);

// Writes rows as Ultralytics takes them: of one kind, without confidences or duplicates. A keypoint has 2 or 3 fields.
std::string format_yolo_rows(Annotations& annotations, int keypoint_fields);

}  // namespace augmill
