#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "annotation/annotations.hpp"
#include "plan/colors.hpp"

namespace augmill::preview {

// Where an object's class name goes. A raster sheet draws it, and a page has it as text.
struct NameTag {
  std::string name;
  Color color{};
  cv::Rect area;
};

// The place in the palette that each class has been given, so that it keeps its colour over the tiles of a row.
using ClassColors = std::map<std::uint64_t, std::size_t>;

// Draws the labels of an image on a copy of it that may be smaller or larger, and returns the names to put on it.
std::vector<NameTag> draw_overlay(const Annotations& annotations, ClassColors& colors, cv::Mat3b& canvas);

void draw_name_tag(const NameTag& tag, cv::Mat3b& canvas);

}  // namespace augmill::preview
