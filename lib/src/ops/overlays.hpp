#pragma once

#include <utility>
#include <vector>

#include "ops/common.hpp"
#include "ops/plan_builder.hpp"

// What the operators of light and weather share.

namespace augmill::ops {

inline double squared_distance(Point a, Point b) { return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y); }

// Lays `color` over the image. `opacity` is asked at `nodes` by `nodes` points, so it must be smooth between them.
template <class Opacity>
void add_gradient(PlanBuilder& builder, int nodes, Color color, const Opacity& opacity) {
  const Point step{builder.size().width / (nodes - 1.0), builder.size().height / (nodes - 1.0)};
  GradientOverlay overlay{.nodes = {nodes, nodes}, .color = builder.to_image_color(color)};
  overlay.opacities.reserve(overlay.nodes.area());
  for (int row = 0; row < nodes; ++row)
    for (int column = 0; column < nodes; ++column)
      overlay.opacities.push_back(static_cast<float>(opacity(Point{column * step.x, row * step.y})));
  builder.add(std::move(overlay));
}

inline std::vector<Point> regular_polygon(Point centre, double radius, int sides) {
  std::vector<Point> corners(sides);
  for (int index = 0; Point & corner : corners) {
    const Point unit = unit_vector(360.0 * index++ / sides);
    corner = {centre.x + radius * unit.x, centre.y + radius * unit.y};
  }
  return corners;
}

}  // namespace augmill::ops
