#include "plan/weights.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

namespace augmill {
namespace {

void normalise(std::span<double> weights) {
  const double scale = 1 / std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight *= scale;
}

double triangle(double x) { return std::max(0.0, 1 - x); }

double cubic(double x, double a) {
  if (x < 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? a * (((x - 5) * x + 8) * x - 4) : 0;
}

double lanczos(double x, double lobes) {
  if (x >= lobes) return 0;
  const double angle = std::numbers::pi * x;
  return x < 1e-9 ? 1 : lobes * std::sin(angle) * std::sin(angle / lobes) / (angle * angle);
}

double kernel_at(Interpolation kernel, bool antialias, double x) {
  switch (kernel) {
    case Interpolation::bicubic: return cubic(x, antialias ? -0.5 : -0.75);
    case Interpolation::lanczos3: return lanczos(x, 3);
    case Interpolation::lanczos5: return lanczos(x, 5);
    case Interpolation::nearest:
    case Interpolation::bilinear: break;
  }
  return triangle(x);
}

// Divides last, so that a centre that is a whole number comes out as one.
double centre_of(const ResizeAxis& axis, int pixel) {
  return axis.start + (pixel + 0.5) * axis.extent / axis.output_length;
}

ResizeWeights nearest_weights(const ResizeAxis& axis) {
  ResizeWeights table{.taps = 1, .weights = std::vector<double>(axis.output_length, 1.0)};
  for (int pixel = 0; pixel < axis.output_length; ++pixel)
    table.first.push_back(std::clamp(static_cast<int>(std::floor(centre_of(axis, pixel))), 0, axis.input_length - 1));
  return table;
}

}  // namespace

std::vector<double> gaussian_taps(double sigma, int count) {
  const int radius = count > 0 ? count / 2 : static_cast<int>(std::ceil(3 * sigma));
  std::vector<double> taps;
  for (int offset = -radius; offset <= radius; ++offset)
    taps.push_back(offset == 0 ? 1 : std::exp(-1.0 * offset * offset / (2 * sigma * sigma)));
  normalise(taps);
  return taps;
}

double resize_reach(Interpolation kernel, bool antialias, double shrink) {
  const double widening = antialias ? std::max(1.0, shrink) : 1;
  switch (kernel) {
    case Interpolation::bilinear: return widening;
    case Interpolation::bicubic: return 2 * widening;
    case Interpolation::lanczos3: return 3 * widening;
    case Interpolation::lanczos5: return 5 * widening;
    case Interpolation::nearest: break;
  }
  return 0.5;
}

ResizeWeights resize_weights(const ResizeAxis& axis, Interpolation kernel, bool antialias) {
  if (kernel == Interpolation::nearest) return nearest_weights(axis);
  const double shrink = axis.extent / axis.output_length, reach = resize_reach(kernel, antialias, shrink);
  const double narrowing = antialias ? 1 / std::max(1.0, shrink) : 1;
  const int span = static_cast<int>(std::ceil(2 * reach)), last = axis.input_length - 1;

  ResizeWeights table{.taps = std::min(span, axis.input_length)};
  table.first.resize(axis.output_length);
  table.weights.resize(table.first.size() * table.taps);
  for (std::size_t pixel = 0; pixel < table.first.size(); ++pixel) {
    // The clamp keeps a tap in reach where a reduced decode leaves a centre just outside the image.
    const double centre = std::clamp(centre_of(axis, static_cast<int>(pixel)) - 0.5, -0.5, last + 0.5);
    const int begin = static_cast<int>(std::floor(centre - reach)) + 1;
    const int first = table.first[pixel] = std::clamp(begin, 0, axis.input_length - table.taps);
    const std::span weights{&table.weights[pixel * table.taps], static_cast<std::size_t>(table.taps)};
    if (kernel == Interpolation::bilinear && first == begin && span == table.taps) {  // The usual case, more quickly.
      for (int tap = 0; tap < span; ++tap) weights[tap] = triangle(std::abs(begin + tap - centre) * narrowing);
      normalise(weights);
      continue;
    }
    for (int tap = begin; tap < begin + span; ++tap) {
      // Past the edge an antialiased kernel is cut and renormalised; a plain one repeats the edge pixel.
      const int inside = std::clamp(tap, 0, last);
      if (inside == tap || !antialias)
        weights[inside - first] += kernel_at(kernel, antialias, std::abs(tap - centre) * narrowing);
    }
    normalise(weights);
  }
  return table;
}

}  // namespace augmill
