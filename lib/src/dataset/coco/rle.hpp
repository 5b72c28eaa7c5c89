#pragma once

#include <string>

#include "annotation/rle_mask.hpp"
#include "dataset/json_view.hpp"

// COCO's run-length encoding: {"size": [height, width], "counts": ...}, with a list of runs or a string of them.

namespace augmill {

// Throws InputError with the cause, also if the size is not `size`.
RleMask read_rle(JsonView json, Size size);

// In the same form as `like`, or as a string if that is no RLE.
void append_rle(std::string& json, const RleMask& rle, JsonView like);

}  // namespace augmill
