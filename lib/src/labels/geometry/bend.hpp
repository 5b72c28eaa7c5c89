#pragma once

#include "labels/geometry/ring.hpp"
#include "labels/geometry/route.hpp"

namespace augmill::labels {

// Takes a ring through a map that bends lines, with as many new points as keep it within a tenth of a pixel.
// The result may leave the picture, and crosses itself where the map folds.
Ring bent(const Ring& ring, const Move& move);

}  // namespace augmill::labels
