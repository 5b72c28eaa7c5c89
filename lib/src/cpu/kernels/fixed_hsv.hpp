#pragma once

#include <cstdint>
#include <optional>

#include "plan/colors.hpp"

// An HSV shift in 16-bit integers, within one level of its formula.

namespace augmill::kernels {

struct FixedHsv {
  std::uint16_t hue;          // In sixths of a turn, from 1 to 7, with 13 bits of fraction.
  std::int16_t value;         // With 13 bits of fraction.
  std::int16_t desaturation;  // The reciprocal of the saturation's factor, with 12.

  // Nothing if the shift adds to saturation or value, or its factors are too far from 1.
  static std::optional<FixedHsv> of(const HsvShift& shift);
};

// `out` may be `in`.
void shift_hsv_fixed(const FixedHsv& shift, const std::uint8_t* in, int width, std::uint8_t* out);

}  // namespace augmill::kernels
