#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "annotation/polygon.hpp"
#include "annotation/rle_mask.hpp"

namespace augmill::labels {

// Four corners in order round it. They may lie outside the image.
using OrientedBox = std::array<Point, 4>;

using Region = std::variant<Box, MultiPolygon, OrientedBox, RleMask>;

Box box_of(const Region& region);

struct Keypoint {
  Point at;
  double visibility = 0;  // 0 is absent, and then `at` means nothing. Any other value is carried along.
};

// Everything about one labelled thing, kept or dropped together.
struct Object {
  std::size_t record = 0;  // The format's own number for the row or element that it came from.
  std::int64_t category = 0;
  std::string name;  // Of the category.
  Region region;
  std::vector<Keypoint> keypoints;
  std::span<const int> flip_index;  // After a mirror, slot i takes slot flip_index[i]. Empty if that is not known.

  bool changed = false;          // Moved or repaired: what its record says is no longer so.
  bool truncated = false;        // A step removed some of it.
  bool facing_reversed = false;  // What pointed right now points left.
};

}  // namespace augmill::labels
