#include "annotation/polygon.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace augmill {

double length(Point vector) { return std::sqrt(dot(vector, vector)); }

double area(const Ring& ring) {
  double twice = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) twice += cross(ring[i - 1] - ring[0], ring[i] - ring[0]);
  return std::abs(twice) / 2;
}

double area(const MultiPolygon& rings) {
  double sum = 0;
  for (const Ring& ring : rings) sum += area(ring);
  return sum;
}

Box bounds(std::span<const Point> points) {
  Point low = points.front(), high = low;
  for (const Point point : points) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
  return between(low, high);
}

Box bounds(const MultiPolygon& rings) {
  if (rings.size() == 1) return bounds(rings.front());
  Ring all;
  for (const Ring& ring : rings) all.insert(all.end(), ring.begin(), ring.end());
  return bounds(all);
}

Box between(Point low, Point high) { return {low.x, low.y, high.x - low.x, high.y - low.y}; }

Point centre_of(const Box& box) { return {box.x + box.width / 2, box.y + box.height / 2}; }

// Adding 0 turns -0 into 0, which prints without a sign.
Point clamped(Point point, Size size) {
  return {std::clamp<double>(point.x, 0, size.width) + 0.0, std::clamp<double>(point.y, 0, size.height) + 0.0};
}

Ring corners_of(const Box& box) {
  const double right = box.x + box.width, bottom = box.y + box.height;
  return {{box.x, box.y}, {right, box.y}, {right, bottom}, {box.x, bottom}};
}

// Bisects a square four times, to 64 points. Square roots, unlike sines, are the same on every machine.
Ring ellipse_in(const Box& box) {
  Ring ring{{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  for (int round = 0; round < 4; ++round) {
    Ring finer;
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Point middle = ring[i] + ring[(i + 1) % ring.size()];
      finer.insert(finer.end(), {ring[i], 1 / length(middle) * middle});
    }
    ring = std::move(finer);
  }
  for (Point& point : ring) point = centre_of(box) + Point{point.x * box.width / 2, point.y * box.height / 2};
  return ring;
}

Ring joined(const MultiPolygon& rings) {
  Ring whole = rings.front();
  for (const Ring& ring : std::span{rings}.subspan(1)) {
    std::size_t from = 0, to = 0;
    double shortest = std::numeric_limits<double>::infinity();
    const Box box = bounds(ring);
    for (std::size_t i = 0; i < whole.size(); ++i) {
      const Point to_box = whole[i] - Point{std::clamp(whole[i].x, box.x, box.x + box.width),
                                            std::clamp(whole[i].y, box.y, box.y + box.height)};
      if (dot(to_box, to_box) > shortest + 1) continue;
      for (std::size_t j = 0; j < ring.size(); ++j)
        if (const Point gap = whole[i] - ring[j]; dot(gap, gap) < shortest) {
          shortest = dot(gap, gap);
          from = i;
          to = j;
        }
    }
    Ring detour{whole[from]};
    for (std::size_t j = 0; j <= ring.size(); ++j) detour.push_back(ring[(to + j) % ring.size()]);
    whole.insert(whole.begin() + static_cast<std::ptrdiff_t>(from), detour.begin(), detour.end());
  }
  return whole;
}

Ring cut_convex(const Ring& ring, std::span<const HalfPlane> sides) {
  Ring kept = ring, next;
  for (const HalfPlane& side : sides) {
    next.clear();
    for (std::size_t i = 0; i < kept.size(); ++i) {
      const Point a = kept[i], b = kept[(i + 1) % kept.size()];
      const double depth_a = side.depth(a), depth_b = side.depth(b);
      if (depth_a >= 0) next.push_back(a);
      if (depth_a * depth_b < 0) next.push_back(a + depth_a / (depth_a - depth_b) * (b - a));
    }
    kept.swap(next);
  }
  return kept;
}

}  // namespace augmill
