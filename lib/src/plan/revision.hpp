#pragma once

#include <cstdint>

namespace augmill {

// The generations of the fast path. All stay, so that an old manifest replays to the same bytes.
enum class Revision : std::uint8_t {
  first = 1,   // libjpeg's reduced decoding, the kernels of --exact, and libpng's files.
  second = 2,  // Decoding at any eighth, fixed-point warps and HSV, and PNG files of our own.
  latest = second,
};

}  // namespace augmill
