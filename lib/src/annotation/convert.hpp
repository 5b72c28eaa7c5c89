#pragma once

#include "annotation/annotations.hpp"

namespace augmill {

// What a label format can hold.
struct Capacity {
  bool boxes = false, polygons = false, oriented_boxes = false, rle = false, lines = false;
  bool keypoints = false, crowds = false, difficult = false, scores = false;
  bool native = false;  // It is the format that they were read from, and keeps parts and unknown fields.
};

// Gives each object the nearest shape that the format has, and counts all that is lost on the way.
void convert(Annotations& annotations, const Capacity& capacity);

}  // namespace augmill
