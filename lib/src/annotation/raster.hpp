#pragma once

#include <cstdint>
#include <functional>

#include "annotation/mask.hpp"
#include "annotation/object.hpp"

// Between regions and pixels.

namespace augmill {

// Calls `visit` with rectangles that together hold the pixels whose centres are in the region.
void for_each_span(const Region& region, Size size, const std::function<void(Rect)>& visit);

// The pixels whose centres are in any of the rings.
RleMask rasterized(const MultiPolygon& rings, Size size);

// Polygons along the outer edges of the pixels, so with the same bounds. Gaps of one pixel close.
MultiPolygon trace_polygons(const RleMask& rle);

// The label at a pixel: its sample, its palette index, or its colour as 0xRRGGBB.
std::uint64_t value_at(const Mask& mask, std::size_t pixel);

// Calls `visit` with each connected area of one value, but for those of 0.
void for_each_component(const Mask& mask, const std::function<void(std::uint64_t value, RleMask)>& visit);

}  // namespace augmill
