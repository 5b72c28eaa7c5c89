#pragma once

#include <functional>

#include <optional>
#include <string_view>
#include "codec/png/kernels/png_filter.hpp"
#include "image/pixels.hpp"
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

struct PngChunk {
  std::string_view name;
  ByteView data;
  std::size_t end = 0;  // In the file: where the next chunk starts.
};

// The chunk at an offset, unless the file ends first. Its CRC is not checked.
std::optional<PngChunk> png_chunk_at(ByteView file, std::size_t at);

// Decodes the usual kind of PNG, with any alpha in the X: 8 bits a sample, not interlaced, and with no palette or
// transparent colour. Returns false for any other, and for any flaw: libpng then decodes the file or reports the error.
bool decode_plain_png(ByteView file, Pixels out);

}  // namespace augmill
