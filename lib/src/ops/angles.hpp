#pragma once

#include <cmath>
#include <numbers>

#include "plan/geometry.hpp"

namespace augmill::ops {

inline double radians(double degrees) { return degrees * std::numbers::pi / 180; }

// The cosine and the sine. Quarter turns are exact, so that they land on whole pixels.
inline Point unit_vector(double degrees) {
  const Point unit{std::cos(radians(degrees)), std::sin(radians(degrees))};
  return std::fmod(degrees, 90) == 0 ? Point{std::round(unit.x), std::round(unit.y)} : unit;
}

}  // namespace augmill::ops
