#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "annotation/pixel_map.hpp"

namespace augmill {

// The pixels of one object, as the lengths of runs down the columns: outside, inside, outside and so on.
struct RleMask {
  Size size;
  std::vector<std::uint32_t> runs;  // They sum to the size's area.
};

// A stretch is a part of one column. They come column by column, from the top.
void for_each_stretch(const RleMask& rle, const std::function<void(Rect)>& visit);
RleMask rle_of(Size size, std::span<const Rect> stretches);

std::int64_t area(const RleMask& rle);

// Of no size if there are no pixels.
Box bounds(const RleMask& rle);

// Row by row: 1 inside and 0 outside.
std::vector<std::uint8_t> unpacked(const RleMask& rle);

RleMask cropped(const RleMask& rle, Rect rect);
RleMask mapped(const RleMask& rle, const PixelMap& map);

// About `count` points inside it, evenly spread.
std::vector<Point> spread_points(const RleMask& rle, int count);

}  // namespace augmill
