#pragma once

#include <cstdint>
#include <vector>

#include "cpu/kernels/coordinates.hpp"
#include "image/pixels.hpp"
#include "plan/plan.hpp"

// Bilinear sampling with 16.16 coordinates, which places a sample to within 1/256 of a pixel. A border is met by a few
// minima and maxima on the coordinates, so it can be reflected once, but not again, and cannot wrap.

namespace augmill::kernels {

// Coordinates, twice the side of an image, and its stride in pixels must all fit in 15 bits.
inline constexpr int most_fixed_coordinate = 16000;

// The most pixels of one call. Along them, the rounding of a Line's step adds up to 1/512 of a pixel.
inline constexpr int most_line_pixels = 256;

// Evenly spaced points on the index grid.
struct Line {
  std::int32_t x, y, dx, dy;
};

// `source` has at least two rows. A constant border repeats the edge, until `blend_fill` covers it.
void sample_line(const Pixels& source, FillMode mode, const Line& line, int count, std::uint8_t* out);

// The longest step of a line whose neighbouring points read from the same four pixels.
inline constexpr int longest_across_step = 2;

// How the points of a horizontal line read a row, two at a time. Past the last, it holds enough to fill any vector.
struct AcrossTaps {
  int pairs = 0;
  std::vector<std::uint32_t> first;   // For each pair, the first of its four pixels.
  std::vector<std::uint8_t> order;    // For each point and channel, where its left and right sample are among those.
  std::vector<std::uint8_t> weights;  // Of those two samples.

  // Adds the points of a line that is not reflected, in a row of `width` pixels. Only the last `count` may be odd.
  void add(const Line& line, int count, int width);
};

// The two halves of `sample_line` for a horizontal line, with the same result. The first samples one row, and writes
// four values for each point.
void sample_across(const std::uint8_t* row, const AcrossTaps& taps, std::int16_t* out);
// `down` is the weight of `below`, in 15 bits.
void blend_down(const std::int16_t* above, const std::int16_t* below, int down, int count, std::uint8_t* out);

// Lays the fill over pixels, as far as their points lie outside an image of `size`.
void blend_fill(Size size, Color fill, const Line& line, int count, std::uint8_t* pixels);

void fill_pixels(Color fill, int count, std::uint8_t* out);

// Copies a row from right to left.
void reverse_pixels(const std::uint8_t* in, int count, std::uint8_t* out);

// A whole row, with its border. Returns false, and writes nothing, if a point lies over an image's length outside.
bool sample_points(const Pixels& source, const Border& border, Coordinates& points, int width, std::uint8_t* out);

}  // namespace augmill::kernels
