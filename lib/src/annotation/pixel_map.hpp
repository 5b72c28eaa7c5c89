#pragma once

#include <cstdint>
#include <vector>

#include "annotation/transform_chain.hpp"

namespace augmill {

// For each pixel at the end of a TransformChain, row by row, the pixel at its start that is nearest to what it shows.
struct PixelMap {
  static constexpr std::int32_t fill = -1;
  Size size;
  std::vector<std::int32_t> sources;  // Each is y * width + x, or `fill`.
};

// What a border that is not constant shows.
enum class Borders : std::uint8_t { as_the_image, fill };

PixelMap pixel_map(const TransformChain& chain, Borders borders);

}  // namespace augmill
