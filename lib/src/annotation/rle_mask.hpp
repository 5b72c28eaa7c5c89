#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "plan/geometry.hpp"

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
Rect pixel_bounds(const RleMask& rle);
inline Box bounds(const RleMask& rle) { return to_box(pixel_bounds(rle)); }

// Row by row: 1 inside and 0 outside.
std::vector<std::uint8_t> unpacked(const RleMask& rle);

RleMask cropped(const RleMask& rle, Rect rect);

// Estimated from 400 points inside it, evenly spread. Never 0, since the pixels between those may differ.
double fraction_where(const RleMask& rle, const std::function<bool(Point)>& holds);

}  // namespace augmill
