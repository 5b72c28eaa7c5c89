#pragma once

#include <functional>

#include "codec/kernels/png_filter.hpp"
#include "plan/geometry.hpp"
#include "util/bytes.hpp"

namespace augmill {

// A PNG that is not interlaced.
struct PngLayout {
  Size size;
  int channels = 3;                                       // 1 to 4; the last of an even number is alpha.
  int depth = 8;                                          // Bits in a sample.
  ByteView palette, transparency;                         // The contents of PLTE and tRNS, or nothing.
  kernels::PngFilter filter = kernels::PngFilter::paeth;  // Or `up`.
};

// Writes the samples of a row as the file stores them. It may run over by kernels::png_row_slack.
using PngRowSource = std::function<void(int y, std::uint8_t* row)>;

// Replaces the contents of `file`.
void encode_png(const PngLayout& layout, const PngRowSource& rows, Bytes& file);

}  // namespace augmill
