#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/kernels/coordinates.hpp"
#include "image/pixels.hpp"
#include "plan/plan.hpp"

namespace augmill::kernels {

// An image that a coordinate passes through on its way to the source.
struct WarpInput {
  Size size;
  Border border;
  // The homography from this image to the next, on the index grid. The last input is the source, and has none.
  std::optional<std::array<float, 9>> onward;
};

struct Sampler {
  Pixels source;  // If the last input wraps, it has a copy of its first column and row after its last.
  std::vector<WarpInput> inputs;
  Sampling sampling;
};

// Makes one row from coordinates in the first input, which it uses up.
void sample_row(const Sampler& sampler, Coordinates& coordinates, int width, std::uint8_t* out);

}  // namespace augmill::kernels
