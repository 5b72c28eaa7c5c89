#pragma once

#include <string>

#include "labels/coco/json_view.hpp"
#include "labels/geometry/bitmap.hpp"

// COCO's run-length encoding: {"size": [height, width], "counts": ...}, with a list of runs or a string of them.

namespace augmill::labels {

// Throws InputError with the cause, also if the size is not `size`.
Bitmap read_rle(JsonView json, Size size);

// In the same form as `like`.
void append_rle(std::string& json, const Bitmap& bitmap, JsonView like);

}  // namespace augmill::labels
