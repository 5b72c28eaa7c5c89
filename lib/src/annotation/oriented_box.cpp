#include "annotation/oriented_box.hpp"

#include <algorithm>

namespace augmill {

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

}  // namespace augmill
