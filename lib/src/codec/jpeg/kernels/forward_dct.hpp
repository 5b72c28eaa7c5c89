#pragma once

#include <array>
#include <cstdint>

#include "image/pixels.hpp"

// From pixels to quantised coefficients, with the arithmetic of libjpeg's accurate integer DCT.

namespace augmill::kernels {

// A tile is a few MCUs side by side: enough to fill the widest vector with chroma blocks.
inline constexpr int tile_width = 64;
inline constexpr int most_tile_blocks = 24;

// The luma blocks of an MCU; after them come one of Cb and one of Cr, unless the image is gray.
struct McuShape {
  int across = 1, down = 1;
  bool color = true;

  [[nodiscard]] int luma_blocks() const { return across * down; }
  [[nodiscard]] int blocks() const { return luma_blocks() + (color ? 2 : 0); }
};

// A rounded division for each coefficient, row by row: (x + half) * reciprocal / 2^16 * scale / 2^16.
struct Divisors {
  alignas(16) std::array<std::uint16_t, 64> half, reciprocal, scale;
};

// `tile` is whole MCUs wide, with memory up to `tile_width`, and at most one MCU high. Writes its blocks in the order
// of the scan, each along the zigzag. `divisors` are those of luma and of chroma.
void transform_tile(Pixels tile, McuShape shape, const std::array<Divisors, 2>& divisors, std::int16_t* blocks);

// Whether all the pixels of a tile of `tile_width` have one colour.
bool is_flat(Pixels tile);

}  // namespace augmill::kernels
