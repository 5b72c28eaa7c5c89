#pragma once

#include <optional>
#include <string_view>

#include "image/pixels.hpp"
#include "util/bytes.hpp"

namespace augmill {

struct PngChunk {
  std::string_view name;
  ByteView data;
  std::size_t end = 0;  // In the file: where the next one starts.
};

// The chunk at an offset, unless the file ends first. Its CRC is not checked.
std::optional<PngChunk> png_chunk_at(ByteView file, std::size_t at);

// Decodes the usual kind of PNG: 8 bits a sample, not interlaced, and with no palette or transparent colour. Returns
// false for any other, and for any flaw, on which libpng has the last word.
bool decode_plain_png(ByteView file, Pixels out);

}  // namespace augmill
