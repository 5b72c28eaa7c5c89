#pragma once

#include <vector>

#include "augmill/options.hpp"
#include "image/planes.hpp"

// From any samples to 8 bits.

namespace augmill {

// The samples of the planes that are numbers, in no order.
std::vector<float> finite_samples(const std::vector<Plane>& planes);

// Two samples, in the units of a plane.
struct SampleRange {
  double low = 0, high = 0;
};

// What a window shows of this image. Percentiles are of all channels together, and interpolate as NumPy's do.
SampleRange range_shown(const IntensityWindow& window, const Planes& image);

// Stretches `range` to 0..255, and clips. Alpha is scaled whole, and a NaN becomes black.
Planes to_eight_bits(const Planes& image, SampleRange range);

// Without alpha, as it looks in front of white.
Planes laid_on_white(Planes image);

}  // namespace augmill
