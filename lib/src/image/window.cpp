#include "image/window.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <opencv2/core.hpp>
#include "plan/samples.hpp"

namespace augmill {
namespace {

double percentile_of(std::vector<float>& samples, double percent) {
  if (samples.empty()) return 0;
  const double rank = percent / 100 * static_cast<double>(samples.size() - 1);
  const auto below = samples.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(samples, below);
  const double above = below + 1 == samples.end() ? *below : *std::min_element(below + 1, samples.end());
  return *below + (rank - std::floor(rank)) * (above - *below);
}

Plane stretched(const Plane& plane, SampleRange range) {
  // In an empty range, whatever is above it is white.
  return map_samples(
      [=](double sample) {
        if (!(sample > range.low)) return 0.0;
        return sample >= range.high ? 255 : std::nearbyint((sample - range.low) * 255 / (range.high - range.low));
      },
      plane);
}

}  // namespace

std::vector<float> finite_samples(const std::vector<Plane>& planes) {
  std::vector<float> samples;
  samples.reserve(planes.size() * planes.front().total());
  for (const Plane& plane : planes)
    for (int y = 0; y < plane.rows; ++y)
      std::copy_if(plane[y], plane[y] + plane.cols, std::back_inserter(samples),
                   [](float sample) { return std::isfinite(sample); });
  return samples;
}

SampleRange range_shown(const IntensityWindow& window, const Planes& image) {
  if (!window.range.empty()) return {window.range[0] + zero_of(image.type), window.range[1] + zero_of(image.type)};
  if (window.percentile.empty()) return {0, range_of(image.type)};
  std::vector<float> samples = finite_samples(image.channels);
  return {percentile_of(samples, window.percentile[0]), percentile_of(samples, window.percentile[1])};
}

Planes to_eight_bits(const Planes& image, SampleRange range) {
  Planes result{.meaning = {.alpha_is_data = image.meaning.alpha_is_data}};
  for (const Plane& channel : image.channels) result.channels.push_back(stretched(channel, range));
  if (!image.alpha.empty()) result.alpha = stretched(image.alpha, {0, range_of(image.type)});
  return result;
}

SampleRange range_used(const Planes& image) {
  constexpr int most_rows = 128;
  const int step = std::max(1, image.size().height / most_rows);
  Planes some{.type = image.type};
  for (const Plane& plane : image.channels)
    some.channels.emplace_back(plane.rows / step, plane.cols, reinterpret_cast<float*>(plane.data),
                               plane.step[0] * step);
  SampleRange range = range_shown({.percentile = {0.1, 99.9}}, some);
  if (range.low == range.high) range = range_shown({.percentile = {0, 100}}, image);
  const double zero = zero_of(image.type), white = range_of(image.type), span = range.high - range.low;
  if (span == 0 || (span > white / 2 && range.low >= 0 && range.high <= white)) return {0, white};
  // Factors should scale about the sample 0, unless the image lies far from it.
  if (range.low > zero && range.low - zero < span) range.low = zero;
  return range;
}

Planes flattened(Planes image, Alpha rule) {
  if (image.has_transparency()) {
    const double white = range_of(image.type);
    const cv::Mat shows = image.alpha > least_visible_alpha * white;
    const auto is_white = [&](const Plane& channel) {
      return cv::countNonZero(shows & (channel < least_white * white)) == 0;
    };
    const double ground = rule == Alpha::automatic && std::ranges::all_of(image.channels, is_white) ? 0 : white;
    const auto over_ground = [=](double sample, double alpha) {
      return alpha == white ? sample : ground - (ground - sample) * alpha / white;
    };
    for (Plane& channel : image.channels) channel = map_samples(over_ground, channel, image.alpha);
  }
  image.alpha.release();
  return image;
}

}  // namespace augmill
