#pragma once

#include <cstdint>
#include <vector>

#include "plan/colors.hpp"
#include "plan/geometry.hpp"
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

}  // namespace augmill
