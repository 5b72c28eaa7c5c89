#pragma once

#include <cstdint>
#include <vector>

#include "annotation/pixel_map.hpp"
#include "plan/colors.hpp"
#include "util/bytes.hpp"

namespace augmill {

// A PNG as it is stored. Its samples are the labels, so nothing is ever scaled or looked up in the palette.
struct Mask {
  Size size;
  int channels = 1;  // 1 to 4; the last of an even number is alpha.
  int depth = 8;     // Bits in a sample of the file.
  std::vector<Color> palette;
  Bytes palette_alpha;
  std::vector<std::uint16_t> transparent;  // The samples of the one transparent colour, where there is no palette.
  Bytes samples;                           // A byte each, or two at 16 bits with the high one first.

  [[nodiscard]] int pixel_bytes() const { return depth == 16 ? 2 * channels : channels; }
};

// Both throw InputError with the cause. The caller has seen to it that the size is within bounds.
Mask decode_mask(ByteView png);
Bytes encode_mask(const Mask& mask);

// Where `fill` is needed and does not fit, the depth grows to 8 or the palette is lengthened. Past that, it throws
// InputError.
Mask mapped(const Mask& mask, const TransformChain& chain, int fill);

// Of a mask of one channel. It deepens the mask or lengthens its palette as needed; past that, it throws InputError.
void set_value(Mask& mask, std::size_t pixel, int value);

// Whether the edges have values between those on either side.
bool looks_anti_aliased(const Mask& mask);

// The colour of an index in the palette of Pascal VOC.
Color voc_color(int index);

}  // namespace augmill
