#pragma once

#include <cstddef>
#include <cstdint>

namespace augmill::kernels {

// In a JPEG's scan, a zero follows each 0xFF so that it is not taken for a marker. This copies the bytes before the
// first 0xFF, but at most `most`, and returns how many. The rest of `most` bytes at `to` may be overwritten.
std::size_t copy_until_ff(const std::uint8_t* from, std::size_t most, std::uint8_t* to);

}  // namespace augmill::kernels
