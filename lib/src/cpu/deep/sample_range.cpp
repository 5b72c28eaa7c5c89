#include "cpu/deep/stages.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <opencv2/core.hpp>

#include "plan/samples.hpp"

namespace augmill::cpu::deep {
namespace {

// On the scale of a recipe.
double most_added(const Stage& stage) {
  if (const auto* noise = std::get_if<GaussianNoise>(std::get_if<Effect>(&stage)))
    return noise->sigma + std::abs(noise->mean);
  const auto* recolor = std::get_if<Recolor>(&stage);
  if (recolor == nullptr) return 0;
  double most = 0;
  for (const ColorMap& map : recolor->maps)
    if (const auto* lookup = std::get_if<Lookup>(&map))
      for (const Curve& curve : lookup->curves)
        if (const auto* line = std::get_if<LinearCurve>(&curve); line != nullptr && line->gain > 0)
          most = std::max(most, std::abs((*line)(0, 255)));
  return most;
}

}  // namespace

bool exceeds_sample_range(const Stage& stage, const Planes& image) {
  const double range = range_of(image.type), added = most_added(stage) * range / 255;
  if (added == 0 || range == 255) return false;
  double low = std::numeric_limits<double>::infinity(), high = -low;
  for (const Plane& channel : image.channels) {
    double least = 0, most = 0;
    cv::minMaxLoc(channel, &least, &most);
    low = std::min(low, least);
    high = std::max(high, most);
  }
  return high > low && high - low < std::min(2 * added, range / 8);
}

}  // namespace augmill::cpu::deep
