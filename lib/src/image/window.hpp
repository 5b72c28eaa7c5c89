#pragma once

#include <vector>

#include "augmill/options.hpp"
#include "image/planes.hpp"

// From any samples to 8 bits.

namespace augmill {

// The samples of the planes that are numbers, in no order.
std::vector<float> finite_samples(const std::vector<Plane>& planes);

// What a window shows of this image. Percentiles are of all channels together, and interpolate as NumPy's do.
SampleRange range_shown(const IntensityWindow& window, const Planes& image);

// Stretches `range` to 0..255, and clips. Alpha is scaled whole, and a NaN becomes black.
Planes to_eight_bits(const Planes& image, SampleRange range);

// The range that an image's samples use, without outliers. If that is most of their type's range, it is all of it.
SampleRange range_used(const Planes& image);

// Without alpha, as it looks in front of white. With Alpha::automatic, an image that shows only white is laid on black.
Planes flattened(Planes image, Alpha rule);

// A pixel shows if its alpha is above the first fraction, and is white if no channel is below the second.
inline constexpr double least_visible_alpha = 0.125, least_white = 0.8;

}  // namespace augmill
