#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "plan/maps.hpp"

namespace augmill {

// The field of an ElasticMap: a cubic B-spline over a square lattice of independent noise. That spline is nearly a
// Gaussian whose sigma is the spacing over sqrt(3), so the field has the statistics of blurred noise, costs the same at
// every sigma, and can be read at any point without being stored. A SplineMap is the same spline over its own nodes.
class ElasticField {
 public:
  // The four nodes of one axis that reach a position, from `first` on.
  struct Reach {
    std::int64_t first;
    std::array<double, 4> weights;
  };

  explicit ElasticField(const ElasticMap& map);
  explicit ElasticField(const SplineMap& map);  // The map outlives the field.

  [[nodiscard]] Reach reach_x(double x) const { return reach(x / spacing_.x + phase_.x); }
  [[nodiscard]] Reach reach_y(double y) const { return reach(y / spacing_.y + phase_.y); }

  // In pixels.
  [[nodiscard]] Point node(std::int64_t column, std::int64_t row) const {
    if (given_ != nullptr) return given_node(column, row);
    const RandomKey key = key_.with(static_cast<std::uint64_t>(row * (std::int64_t{1} << 32) + column));
    return {gain_ * key.bell(), gain_ * key.with(0).bell()};
  }

  [[nodiscard]] Point shift_at(Point point) const;
  [[nodiscard]] double spacing() const { return std::min(spacing_.x, spacing_.y); }
  [[nodiscard]] double rms() const { return rms_; }

 private:
  static Reach reach(double position);
  [[nodiscard]] Point given_node(std::int64_t column, std::int64_t row) const;

  RandomKey key_;
  const SplineMap* given_ = nullptr;
  Point spacing_;
  double rms_ = 0, gain_ = 0;
  Point phase_;  // A random offset of the lattice, so that no pixel is always on a node.
};

}  // namespace augmill
