#pragma once

#include <cstdint>
#include <vector>

#include "annotation/pixel_map.hpp"

namespace augmill {

// The pixels of one object, as the lengths of runs down the columns: outside, inside, outside and so on.
struct RleMask {
  Size size;
  std::vector<std::uint32_t> runs;  // They sum to the size's area.
};

std::int64_t area(const RleMask& rle);

// Of no size if there are no pixels.
Box bounds(const RleMask& rle);

// Row by row: 1 inside and 0 outside.
std::vector<std::uint8_t> unpacked(const RleMask& rle);

RleMask mapped(const RleMask& rle, const PixelMap& map);

// About `count` points inside it, evenly spread.
std::vector<Point> spread_points(const RleMask& rle, int count);

}  // namespace augmill
