#pragma once

#include <string>
#include <string_view>

#include "annotation/annotations.hpp"

// The file of one image: lines such as "gsd:0.27", and then "x1 y1 x2 y2 x3 y3 x4 y4 name difficult" for each object.

namespace augmill {

// A row whose name is a number counts only if the file is known by its place.
bool looks_like_dota(std::string_view text, bool is_in_label_txt = false);

// Throws InputError, naming the file and line.
Annotations parse_dota(std::string_view text, std::string_view origin, const Frame& frame);

// The objects are oriented boxes.
std::string format_dota(const Annotations& annotations);

// A class's name as one word.
std::string dota_name(std::string_view name);

}  // namespace augmill
