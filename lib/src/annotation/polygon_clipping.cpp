// The functions of ring.hpp that need Clipper.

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

// Without a window, keeps all that is inside by `rule`.
MultiPolygon inside(const Ring& ring, clipper::PolyFillType rule, const Ring* window) {
  clipper::Clipper engine;
  engine.AddPath(to_path(ring), clipper::ptSubject, true);
  if (window != nullptr) engine.AddPath(to_path(*window), clipper::ptClip, true);
  clipper::PolyTree tree;
  engine.Execute(window != nullptr ? clipper::ctIntersection : clipper::ctUnion, tree, rule, clipper::pftEvenOdd);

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

MultiPolygon clipped(const Ring& ring, const Ring& window) { return inside(ring, clipper::pftEvenOdd, &window); }
MultiPolygon simplify_polygon(const Ring& ring) { return inside(ring, clipper::pftEvenOdd, nullptr); }
MultiPolygon remove_folds(const Ring& ring) { return inside(ring, clipper::pftPositive, nullptr); }

}  // namespace augmill
