#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Finds left and right in the names of keypoints and classes.

namespace augmill {

// Pairs "left_eye" with "right_eye" and "EyeLeft" with "EyeRight"; and "LEye", "leye" or "eye_l" with the name that
// has an R in that place, if there is one. Any other name is its own mirror.
// Empty if a name has the word left or right but no partner, or could have two, or if no names pair at all.
std::vector<int> infer_flip_index(std::span<const std::string> names);

// In lower case, with a space at each end and between words, whatever parted them: "leftEye_2" is " left eye 2 ".
std::string spaced_words(std::string_view name);

// Whether the name has the word left or right.
bool names_a_side(std::string_view name);

// The names that differ only in the words left and right.
std::vector<std::array<std::string, 2>> infer_mirror_pairs(std::span<const std::string> names);

}  // namespace augmill
