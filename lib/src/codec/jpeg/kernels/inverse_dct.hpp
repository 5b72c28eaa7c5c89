#pragma once

#include <cstdint>

#include "codec/jpeg/scan.hpp"

// From coefficients to pixels. At full size this is libjpeg's arithmetic: its accurate integer DCT, its "fancy"
// upsampling and its colours. Samples are 16 bits each, less 128, and rows need `sample_slack` more on both sides.

namespace augmill::kernels {

inline constexpr int sample_slack = 64;

// One row of blocks of one component.
struct BlockRow {
  McuRun mcus;  // Its coefficients start at the first of these blocks.
  int across;   // How many an MCU has: 1 or 2.
  const QuantisationTable* quantisation;
  std::int16_t* samples;
  std::ptrdiff_t stride;
};

// Makes `size` by `size` samples of each block; below 8, from that many of its lowest frequencies. At 8 it returns
// false if a block is so far out of range that libjpeg's arithmetic would overflow.
bool inverse_dct(const BlockRow& row, int size);

// Doubles a row of chroma to `width`, blending in a quarter of `far`. Without `doubles_rows`, that is `near` itself.
void upsample_row(const std::int16_t* near, const std::int16_t* far, bool doubles_rows, int width, std::int16_t* out);

void ycbcr_to_pixels(const std::int16_t* luma, const std::int16_t* blue, const std::int16_t* red, int width,
                     std::uint8_t* out);
void luma_to_pixels(const std::int16_t* luma, int width, std::uint8_t* out);

}  // namespace augmill::kernels
