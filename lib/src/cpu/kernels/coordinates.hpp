#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "plan/maps.hpp"

// Kernels that say where each pixel of a row reads. Pixel centres are on whole numbers here, as sampling wants them.

namespace augmill::kernels {

// The pixels that a warp takes through all its phases together: few enough to stay in the first-level cache, and to be
// mostly all inside the image or all outside it.
inline constexpr int span_pixels = 32;

// A float for each pixel of a row and each axis, in whole spans and one to spare. Every value stays finite.
struct Coordinates {
  explicit Coordinates(int width) : x(static_cast<std::size_t>(width / span_pixels + 2) * span_pixels), y(x.size()) {}
  std::vector<float> x, y;
};

// `map` is on the index grid too, and its horizon does not touch the row.
void project_row(const Homography& map, int row, int width, Coordinates& out);

void lens_row(const LensMap& lens, int row, int width, Coordinates& out);

// How the pixels of a row lie on an ElasticField's lattice.
struct SplineColumns {
  std::vector<int> cell_starts;               // The first pixel of each cell, and then the width.
  std::array<std::vector<float>, 4> weights;  // Of the four nodes from a pixel's cell on; as long as Coordinates.
};

// Spreads one row of nodes, three more than the cells, over the pixels.
void spread_nodes(const SplineColumns& columns, const float* nodes, float* out);

// Each pixel's own position, plus a blend of four spread rows.
void displace_row(const std::array<const Coordinates*, 4>& shifts, const std::array<float, 4>& weights, int row,
                  int width, Coordinates& out);

}  // namespace augmill::kernels
