#pragma once

#include <any>
#include <array>
#include <optional>
#include <variant>
#include <vector>

#include "annotation/category.hpp"
#include "annotation/polygon.hpp"
#include "annotation/rle_mask.hpp"

namespace augmill {

// Four corners in order round it. They may lie outside the image.
using OrientedBox = std::array<Point, 4>;

// Open lines, which have no area. A part of one vertex is a point.
struct Polylines {
  std::vector<std::vector<Point>> parts;
};

using Region = std::variant<Box, MultiPolygon, OrientedBox, RleMask, Polylines>;

// The bounding box.
Box box_of(const Region& region);

struct Keypoint {
  Point at;
  double visibility = 0;  // 0 is absent, and then `at` means nothing; 1 is hidden; 2 is visible.
};

// Everything about one annotated thing, kept or dropped together.
struct Object {
  CategoryRef category;
  Region region;
  std::vector<Keypoint> keypoints;
  std::optional<double> score;
  bool crowd = false, difficult = false;
  bool is_area = false;         // It is no object of a label file, but a connected area of a mask.
  bool has_attributes = false;  // Its record says more than these members do.

  std::size_t record = 0;             // Its place among the records of its image.
  std::optional<std::size_t> parent;  // The record of the object that it is a part of, which comes before it.
  int source = 0;   // 0 for the image's own. Each image that is mixed in has another, and records of its own.
  std::any native;  // The format's own record, from which that format's writer keeps all that still holds.

  bool changed = false;          // Moved or repaired: the geometry in its record is no longer so.
  bool truncated = false;        // A step removed some of it.
  double visibility = 1;         // The fraction of its area that is left.
  double opacity = 1;            // Below 1 where images were blended.
  bool is_box = false;           // Only while images are mixed: the region is what is left of a box.
  bool facing_reversed = false;  // What pointed right now points left.
};

}  // namespace augmill
