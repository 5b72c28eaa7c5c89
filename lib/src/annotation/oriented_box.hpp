#pragma once

#include "annotation/object.hpp"

namespace augmill {

// The directions of the two edges that leave an oriented box's first corner, with their lengths.
struct Axes {
  Point first, second;
};

Axes axes_of(const OrientedBox& box);

// The least rectangle round `rings` that lies along the longer axis.
OrientedBox refitted(const MultiPolygon& rings, const Axes& axes);

// Shortens a box whose bounds are wider or taller than the image, which trainers refuse.
OrientedBox no_larger_than(Size size, const OrientedBox& box);

}  // namespace augmill
