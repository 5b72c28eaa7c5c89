#pragma once

#include <array>
#include <cstdint>

#include "image/pixels.hpp"

// From RGBX to a dense array, with the channels interleaved or one after the other. Unlike other kernels, these write
// nothing past their output: another thread may be filling the next slot of a batch.

namespace augmill::kernels {

struct Normalization {
  float mean = 0, deviation = 1;
};

void write_bytes(ImageView image, bool interleaved, std::uint8_t* out);

// Each sample becomes (sample / 255 - mean) / deviation, rounded as that formula is in float.
void write_floats(ImageView image, bool interleaved, const std::array<Normalization, 3>& by, float* out);

}  // namespace augmill::kernels
