#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "labels/scene.hpp"
#include "labels/yolo/config.hpp"

// The label file of one image: a row for each object, in fractions of the image's size.

namespace augmill::labels {

// What a row was, for writing it again.
struct YoloRow {
  std::string fields;      // All but the class, as they were typed.
  std::string confidence;  // Saved predictions end in one.
};

// Adds the objects to `scene`; each one's record is its index in the result. Throws InputError, naming the line.
std::vector<YoloRow> parse_yolo_rows(std::string_view text, std::string_view origin, const YoloConfig& config,
                                     Scene& scene);

std::string format_yolo_rows(const std::vector<YoloRow>& rows, const YoloConfig& config, Followed& followed);

}  // namespace augmill::labels
