#pragma once

#include <cstddef>
#include <cstdint>

#include "plan/colors.hpp"

// Kernels that treat every byte of a row alike, whatever its channel.

namespace augmill::kernels {

// `out` may be `in`.
void look_up(const Lookup::Table& table, const std::uint8_t* in, int width, std::uint8_t* out);

// Every byte becomes (byte & keep) ^ flip, which is all that the tables of invert and posterize do.
void mask_bytes(std::uint8_t keep, std::uint8_t flip, const std::uint8_t* in, int width, std::uint8_t* out);

// The median of the square whose top left corner is at each pixel. Its pixels are counted in a byte.
inline constexpr int largest_median = 15;
void median_row(const std::uint8_t* in, std::ptrdiff_t stride, int side, int width, std::uint8_t* out);

}  // namespace augmill::kernels
