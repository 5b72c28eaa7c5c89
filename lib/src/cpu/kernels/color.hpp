#pragma once

#include <cstdint>
#include <vector>

#include "plan/colors.hpp"

// Kernels that make each pixel in floats, one channel to a vector.

namespace augmill::kernels {

// `out` may be `in`.
void shift_hsv(const HsvShift& shift, const std::uint8_t* in, int width, std::uint8_t* out);
void mix_channels(const ChannelMix& mix, const std::uint8_t* in, int width, std::uint8_t* out);

// Taps of one weight are added as integers first, so a sharpen or a motion blur needs few multiplications.
struct TapGroup {
  static constexpr std::size_t most_taps = 128;  // What fits in 16 bits.
  float weight;
  std::vector<std::ptrdiff_t> offsets;  // In bytes, from the pixel.
};
void convolve_row(const std::vector<TapGroup>& groups, const std::uint8_t* in, int width, std::uint8_t* out);

}  // namespace augmill::kernels
