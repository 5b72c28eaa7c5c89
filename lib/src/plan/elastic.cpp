#include "plan/elastic.hpp"

#include <cmath>
#include <numbers>

namespace augmill {
namespace {

// The integral of the squared cubic B-spline: each axis scales the variance of the nodes by this.
constexpr double spline_energy = 151.0 / 315.0;

}  // namespace

ElasticField::ElasticField(const ElasticMap& map)
    : key_(map.key.with("nodes")),
      spacing_(map.sigma * std::numbers::sqrt3),
      rms_(map.alpha * std::numbers::inv_sqrtpi / 2),
      gain_(rms_ / spline_energy),
      phase_{map.key.with("phase x").uniform(), map.key.with("phase y").uniform()} {}

ElasticField::Reach ElasticField::reach(double position) {
  const double cell = std::floor(position), t = position - cell, s = 1 - t;
  return {static_cast<std::int64_t>(cell) - 1,
          {s * s * s / 6, (t * t * (3 * t - 6) + 4) / 6, (s * s * (3 * s - 6) + 4) / 6, t * t * t / 6}};
}

Point ElasticField::shift_at(Point point) const {
  const Reach across = reach_x(point.x), down = reach_y(point.y);
  Point shift;
  for (int j = 0; j < 4; ++j)
    for (int i = 0; i < 4; ++i) {
      const Point value = node(across.first + i, down.first + j);
      const double weight = across.weights[i] * down.weights[j];
      shift.x += weight * value.x;
      shift.y += weight * value.y;
    }
  return shift;
}

}  // namespace augmill
