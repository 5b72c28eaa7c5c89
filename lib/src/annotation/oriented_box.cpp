#include "annotation/oriented_box.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace augmill {
namespace {

// Andrew's monotone chain. OpenCV 5 keeps its own in a module that nothing else here needs.
Ring convex_hull(Ring points) {
  std::ranges::sort(points, {}, [](Point point) { return std::pair{point.x, point.y}; });
  Ring hull;
  for (int half = 0; half < 2 && !points.empty(); ++half) {
    const std::size_t start = hull.size();
    for (const Point point : points) {
      while (hull.size() >= start + 2 && cross(hull.back() - hull.end()[-2], point - hull.back()) <= 0) hull.pop_back();
      hull.push_back(point);
    }
    hull.pop_back();  // The other half starts with it.
    std::ranges::reverse(points);
  }
  return hull;
}

}  // namespace

Axes axes_of(const OrientedBox& box) {
  const auto& [a, b, c, d] = box;
  return {0.5 * ((b - a) + (c - d)), 0.5 * ((d - a) + (c - b))};
}

OrientedBox refitted(const MultiPolygon& rings, const Axes& axes) {
  const bool first_is_longer = length(axes.first) >= length(axes.second);
  const Point longer = first_is_longer ? axes.first : axes.second, other = first_is_longer ? axes.second : axes.first;
  const Point along = length(longer) > 0 ? 1 / length(longer) * longer : Point{1, 0};
  const Point across = (cross(along, other) < 0 ? -1 : 1) * Point{-along.y, along.x};
  const Point u = first_is_longer ? along : across, v = first_is_longer ? across : along;

  Ring turned;
  for (const Ring& ring : rings)
    for (const Point point : ring) turned.push_back({dot(point, u), dot(point, v)});
  OrientedBox box;
  std::ranges::transform(corners_of(bounds(turned)), box.begin(), [&](Point p) { return p.x * u + p.y * v; });
  return box;
}

// The least rectangle lies along an edge of the convex hull. cv::minAreaRect finds it in single precision.
OrientedBox least_rectangle(const MultiPolygon& rings) {
  Ring points;
  for (const Ring& ring : rings) points.insert(points.end(), ring.begin(), ring.end());
  const MultiPolygon hull{convex_hull(std::move(points))};

  OrientedBox best{};
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < hull[0].size(); ++index) {
    const Point edge = hull[0][(index + 1) % hull[0].size()] - hull[0][index];
    const OrientedBox box = refitted(hull, {edge, {}});
    if (const double size = area(Ring(box.begin(), box.end())); size < least * (1 - 1e-9)) {
      least = size;
      best = box;
    }
  }
  return best;
}

// Only the length gives way, unless the width alone is too much.
OrientedBox no_larger_than(Size size, const OrientedBox& box) {
  const Box extent = bounds(box);
  if (extent.width <= size.width && extent.height <= size.height) return box;

  auto [first, second] = axes_of(box);
  const bool first_is_longer = length(first) >= length(second);
  Point &longer = first_is_longer ? first : second, &shorter = first_is_longer ? second : first;
  const auto room = [&](Point taken, Point wanted) {
    const auto on_axis = [](double free, double needed) { return needed > free ? free / needed : 1; };
    return std::min(on_axis(size.width - std::abs(taken.x), std::abs(wanted.x)),
                    on_axis(size.height - std::abs(taken.y), std::abs(wanted.y)));
  };
  if (const double factor = room(shorter, longer); factor * length(longer) >= length(shorter)) {
    longer = factor * longer;
  } else {
    const double both = room({}, {extent.width, extent.height});
    longer = both * longer;
    shorter = both * shorter;
  }
  const Point start = centre_of(extent) - 0.5 * (first + second);
  return {start, start + first, start + first + second, start + second};
}

OrientedBox to_oriented(const RotatedBox& box) {
  const double angle = box.degrees * std::numbers::pi / 180;
  const Point first = box.upright.width * Point{std::cos(angle), std::sin(angle)};
  const Point second = box.upright.height * Point{-std::sin(angle), std::cos(angle)};
  const Point start = centre_of(box.upright) - 0.5 * (first + second);
  return {start, start + first, start + first + second, start + second};
}

RotatedBox to_rotated(const OrientedBox& box) {
  constexpr double rounding = 0.005;
  const OrientedBox rectangle = refitted({Ring(box.begin(), box.end())}, axes_of(box));
  auto [first, second] = axes_of(rectangle);
  if (cross(first, second) < 0) first = -1 * first;  // It was mirrored.
  const double degrees = std::fmod(std::atan2(first.y, first.x) * 180 / std::numbers::pi + 360, 360);
  if (std::abs(std::remainder(degrees, 90)) < rounding) return {bounds(rectangle)};
  const Point centre = centre_of(bounds(rectangle)), half = 0.5 * Point{length(first), length(second)};
  return {between(centre - half, centre + half), degrees};
}

}  // namespace augmill
