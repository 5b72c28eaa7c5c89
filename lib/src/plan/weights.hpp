#pragma once

#include <span>
#include <vector>

#include "augmill/options.hpp"

namespace augmill {

// Samples of a Gaussian that sum to 1. `count` is odd; 0 asks for 2 ceil(3 sigma) + 1.
std::vector<double> gaussian_taps(double sigma, int count = 0);

// One axis of a resize: the stretch of input that is shown, and the pixels on either side.
struct ResizeAxis {
  double start, extent;
  int input_length, output_length;
};

// Output pixel i is the sum of `weights[i * taps + k] * input[first[i] + k]`. No tap lies outside the input.
struct ResizeWeights {
  int taps = 0;
  std::vector<int> first;
  std::vector<double> weights;

  [[nodiscard]] std::span<const double> of(std::size_t pixel) const {
    return std::span{weights}.subspan(pixel * taps, taps);
  }
};

ResizeWeights resize_weights(const ResizeAxis& axis, Interpolation kernel, bool antialias);

// How far from a sample, in input pixels, the kernel reaches when `shrink` input pixels make one output pixel.
double resize_reach(Interpolation kernel, bool antialias, double shrink);

}  // namespace augmill
