#pragma once

#include <cstdint>

#include "plan/colors.hpp"

namespace augmill::kernels {

// One row of a GradientOverlay. Its opacities lie `onward` of the way from `above` to `below`, which both run a vector
// past the row.
struct OverlayRow {
  const float *above, *below;
  float onward;
  Color color;
};

void overlay_row(const OverlayRow& row, const std::uint8_t* in, int width, std::uint8_t* out);

}  // namespace augmill::kernels
