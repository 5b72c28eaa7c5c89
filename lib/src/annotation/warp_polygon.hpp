#pragma once

#include "annotation/polygon.hpp"
#include "annotation/transform_chain.hpp"

namespace augmill {

// Takes a ring through a map that bends lines, with as many new points as keep it within a tenth of a pixel.
// The result may leave the image, and crosses itself where the map folds.
Ring warp_polygon(const Ring& ring, const GeometricStep& step);

}  // namespace augmill
