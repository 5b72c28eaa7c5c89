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

// The same at any angle.
OrientedBox least_rectangle(const MultiPolygon& rings);

// Shortens a box whose bounds are wider or taller than the image, which trainers refuse.
OrientedBox no_larger_than(Size size, const OrientedBox& box);

// An oriented box as CVAT stores it: an upright box that is turned clockwise about its centre.
struct RotatedBox {
  Box upright;
  double degrees = 0;
};

OrientedBox to_oriented(const RotatedBox& box);

// The angle is from 0 to 360. A box whose sides lie along the image's gets 0, so that any reader takes it rightly.
RotatedBox to_rotated(const OrientedBox& box);

}  // namespace augmill
