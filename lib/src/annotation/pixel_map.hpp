#pragma once

#include <cstdint>
#include <functional>
#include <span>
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

// A row of a PixelMap, from column `first`. The columns on either side of `sources` are fill.
struct PixelRow {
  int y, first;
  std::span<const std::int32_t> sources;
};
using PixelRowVisitor = std::function<void(const PixelRow&)>;

// The same a row at a time, so that the map is never stored. The chain has at least one step.
void trace_rows(const TransformChain& chain, Borders borders, const PixelRowVisitor& visit);

}  // namespace augmill
