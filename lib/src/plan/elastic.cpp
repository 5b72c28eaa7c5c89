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
      spacing_{map.sigma * std::numbers::sqrt3, map.sigma * std::numbers::sqrt3},
      rms_(map.alpha * std::numbers::inv_sqrtpi / 2),
      gain_(rms_ / spline_energy),
      phase_{map.key.with("phase x").uniform(), map.key.with("phase y").uniform()} {}

ElasticField::ElasticField(const SplineMap& map)
    : given_(&map), spacing_(map.spacing), phase_{1 - map.origin.x / map.spacing.x, 1 - map.origin.y / map.spacing.y} {
  double squares = 0;
  for (const auto [x, y] : map.shifts) squares += x * x + y * y;
  rms_ = spline_energy * std::sqrt(squares / (2 * static_cast<double>(map.shifts.size())));
}

Point ElasticField::given_node(std::int64_t column, std::int64_t row) const {
  const auto [columns, rows] = given_->nodes;
  return given_
      ->shifts[std::clamp<std::int64_t>(row, 0, rows - 1) * columns + std::clamp<std::int64_t>(column, 0, columns - 1)];
}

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
