#pragma once

#include <cstdint>
#include <vector>

#include "labels/geometry/pixel_map.hpp"

namespace augmill::labels {

// The pixels of one object, as the lengths of runs down the columns: outside, inside, outside and so on.
struct Bitmap {
  Size size;
  std::vector<std::uint32_t> runs;  // They sum to the size's area.
};

std::int64_t area(const Bitmap& bitmap);

// Of no size if there are no pixels.
Box bounds(const Bitmap& bitmap);

// Row by row: 1 inside and 0 outside.
std::vector<std::uint8_t> unpacked(const Bitmap& bitmap);

Bitmap mapped(const Bitmap& bitmap, const PixelMap& map);

// About `count` points inside it, evenly spread.
std::vector<Point> spread_points(const Bitmap& bitmap, int count);

}  // namespace augmill::labels
