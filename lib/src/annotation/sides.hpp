#pragma once

#include <span>
#include <string>
#include <vector>

// COCO has no flip table, so the names of its keypoints have to tell.

namespace augmill {

// Pairs "left_eye" with "right_eye", "EyeLeft" with "EyeRight" and so on; a name with neither word is its own mirror.
// Empty if one has the word but no partner.
std::vector<int> infer_flip_index(std::span<const std::string> names);

// Whether two names differ only as "L_Eye" and "R_Eye" do.
bool has_initialled_sides(std::span<const std::string> names);

}  // namespace augmill
