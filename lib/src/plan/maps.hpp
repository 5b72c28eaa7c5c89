#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "plan/geometry.hpp"
#include "plan/random.hpp"

// The coordinate maps of a warp. Each takes a point of the output to the point of the input that it shows.

namespace augmill {

// Moves each point by a smooth random field, with an RMS of alpha / (2 sqrt(pi)) pixels on each axis.
struct ElasticMap {
  RandomKey key;
  double alpha = 0, sigma = 1;  // Sigma is at least 0.5.
  bool operator==(const ElasticMap&) const = default;
};

// Piecewise linear on each axis: output position `output[i]` shows `input[i]`. Both rise strictly, over two knots or
// more, and the end segments continue outwards.
struct GridMap {
  struct Axis {
    std::vector<double> output, input;
    bool operator==(const Axis&) const = default;
  };
  Axis x, y;
  bool operator==(const GridMap&) const = default;
};

// Radial distortion: with u = (p - centre) / focal on each axis, p shows centre + (p - centre)(1 + k1 |u|^2 + k2
// |u|^4).
struct LensMap {
  Point centre, focal;
  double k1 = 0, k2 = 0;
  bool operator==(const LensMap&) const = default;
};

// Moves each point by a cubic B-spline of given shifts. The second node of each axis is at `origin`,
// and the outermost nodes repeat.
struct SplineMap {
  Size nodes;
  Point spacing;
  std::vector<Point> shifts;  // Row-major, in pixels.
  Point origin{0.5, 0.5};
  bool operator==(const SplineMap&) const = default;
};

using Map = std::variant<Homography, ElasticMap, GridMap, LensMap, SplineMap>;

Point to_input(const Map& map, Point output);

// Where a point of the input lands: the nearest solution, where the map folds; nothing where there is none.
std::optional<Point> to_output(const Map& map, Point input);

// to_input for the centres of the first `points.size()` pixels of one row, and much quicker than point by point.
void row_to_input(const Map& map, int row, std::span<Point> points);

// Whether single precision is enough for a warp: the images are of moderate size, no horizon crosses the output, and
// no point comes from far away.
bool fits_float32(const Map& map, Size input, Size output);

}  // namespace augmill
