#pragma once

#include <cstdint>
#include <vector>

#include "labels/geometry/route.hpp"

namespace augmill::labels {

// For each pixel at the end of a Route, row by row, the pixel at its start that is nearest to what it shows.
struct PixelMap {
  static constexpr std::int32_t fill = -1;
  Size size;
  std::vector<std::int32_t> sources;  // Each is y * width + x, or `fill`.
};

// What a border that is not constant shows.
enum class Borders : std::uint8_t { as_the_picture, fill };

PixelMap pixel_map(const Route& route, Borders borders);

}  // namespace augmill::labels
