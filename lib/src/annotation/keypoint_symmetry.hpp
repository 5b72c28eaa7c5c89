#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// COCO has no flip table, so the names of its keypoints have to tell.

namespace augmill {

// Pairs "left_eye" with "right_eye" and "EyeLeft" with "EyeRight"; and "LEye", "leye" or "eye_l" with the name that
// has an R in that place, if there is one. Any other name is its own mirror.
// Empty if one has the word left or right but no partner, or could have two.
std::vector<int> infer_flip_index(std::span<const std::string> names);

// In lower case, with a space at each end and between words, whatever parted them: "leftEye_2" is " left eye 2 ".
std::string spaced_words(std::string_view name);

}  // namespace augmill
