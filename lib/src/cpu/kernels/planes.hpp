#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "image/planes.hpp"
#include "plan/plan.hpp"

// The kernels of deep images. Each makes one row, and may run past its end by less than `plane_slack` samples.
// A weight of zero leaves its sample out, so that a NaN spreads no further than it must.

namespace augmill::kernels {

template <class Number>
struct WeightedRow {
  const Number* samples;
  Number weight;
};

// The sum of the rows.
void add_rows(std::span<const WeightedRow<float>> rows, int width, float* out);
void add_rows(std::span<const WeightedRow<double>> rows, int width, double* out);

// Output sample x is the sum of `weights[tap * first.size() + x] * row[first[x] + tap]`. `first` has its slack.
void resample_samples(const float* row, std::span<const std::int32_t> first, std::span<const float> weights, int width,
                      float* out);

// Where the pixels of a row read, with pixel centres on whole numbers. A float would do for 8 bits, but on a sharp edge
// its rounding moves a 16-bit sample by dozens of steps.
struct Positions {
  explicit Positions(int width) : x(width + plane_slack), y(x.size()) {}
  std::vector<double> x, y;
};

// `map` is on the index grid too.
void project_positions(const Homography& map, int row, int width, Positions& out);

// One plane of a warp. All of its planes have the same size and stride.
struct WarpedPlane {
  const float* source;
  float fill;
  float* out;  // The row.
};

struct PlaneSampler {
  Size size;
  int stride;  // In samples.
  FillMode fill_mode;
  Sampling sampling;
  std::vector<WarpedPlane> planes;
};

void sample_planes(const PlaneSampler& sampler, const Positions& positions, int width);

}  // namespace augmill::kernels
