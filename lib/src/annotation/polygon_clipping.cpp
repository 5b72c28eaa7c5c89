// The functions of polygon.hpp that need Clipper.

#include <algorithm>
#include <clipper.hpp>
#include <cmath>

#include "annotation/polygon.hpp"

namespace augmill {
namespace {

namespace clipper = ClipperLib;

// Clipper counts in integers, and throws beyond 2^62.
constexpr double units_per_pixel = 65536, farthest_pixel = 1e12;

clipper::Path to_path(const Ring& ring) {
  const auto units = [](double value) {
    return std::llround(std::clamp(value, -farthest_pixel, farthest_pixel) * units_per_pixel);
  };
  clipper::Path path;
  for (const Point point : ring) path.emplace_back(units(point.x), units(point.y));
  return path;
}

Ring to_ring(const clipper::Path& path) {
  Ring ring;
  for (const auto& point : path) ring.push_back(1 / units_per_pixel * Point{1.0 * point.X, 1.0 * point.Y});
  return ring;
}

MultiPolygon combined(const Ring& ring, clipper::PolyFillType rule, clipper::ClipType operation = clipper::ctUnion,
                      std::span<const Ring> others = {}) {
  clipper::Clipper engine;
  engine.AddPath(to_path(ring), clipper::ptSubject, true);
  for (const Ring& other : others) engine.AddPath(to_path(other), clipper::ptClip, true);
  clipper::PolyTree tree;
  engine.Execute(operation, tree, rule, clipper::pftEvenOdd);

  MultiPolygon parts;
  for (const clipper::PolyNode* node = tree.GetFirst(); node != nullptr; node = node->GetNext()) {
    if (node->IsHole()) continue;
    MultiPolygon exterior_and_holes{to_ring(node->Contour)};
    for (const clipper::PolyNode* hole : node->Childs) exterior_and_holes.push_back(to_ring(hole->Contour));
    parts.push_back(joined(exterior_and_holes));
  }
  return parts;
}

}  // namespace

bool is_jagged(const Ring& ring) {
  constexpr double most_work = 2e5;
  const auto points = static_cast<double>(ring.size());
  if (points * points <= most_work) return false;
  double climb = 0;
  for (std::size_t i = 1; i < ring.size(); ++i) climb += std::abs(ring[i].y - ring[i - 1].y);
  return points * climb > most_work * bounds(ring).height;
}

MultiPolygon clipped(const Ring& ring, const Ring& window) {
  return combined(ring, clipper::pftEvenOdd, clipper::ctIntersection, {&window, 1});
}

MultiPolygon uncovered(const Ring& ring, const MultiPolygon& cover) {
  return combined(ring, clipper::pftEvenOdd, clipper::ctDifference, cover);
}
MultiPolygon simplify_polygon(const Ring& ring) { return combined(ring, clipper::pftEvenOdd); }
MultiPolygon remove_folds(const Ring& ring) { return combined(ring, clipper::pftPositive); }

}  // namespace augmill
