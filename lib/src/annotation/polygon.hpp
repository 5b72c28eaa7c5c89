#pragma once

#include <span>
#include <vector>

#include "plan/geometry.hpp"

namespace augmill {

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(double factor, Point p) { return {factor * p.x, factor * p.y}; }
inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
inline double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
double length(Point vector);

// A closed polygon, whose inside follows the even-odd rule. A hole hangs on its exterior by a bridge of no width.
using Ring = std::vector<Point>;

// The parts of one object.
using MultiPolygon = std::vector<Ring>;

double area(const Ring& ring);
double area(const MultiPolygon& rings);

// There is at least one point.
Box bounds(std::span<const Point> points);
Box bounds(const MultiPolygon& rings);

Box between(Point low, Point high);
Point centre_of(const Box& box);
Point clamped(Point point, Size size);

Ring corners_of(const Box& box);

// Touches all four sides of the box.
Ring ellipse_in(const Box& box);

// Makes one ring of several, by bridges of no width between their nearest points.
Ring joined(const MultiPolygon& rings);

// The points at which `depth` is not negative.
struct HalfPlane {
  Point normal;
  double offset = 0;
  [[nodiscard]] double depth(Point point) const { return dot(normal, point) + offset; }
};

// Much quicker than `clipped`. Of a ring that is not convex, the pieces stay joined by edges along the sides.
Ring cut_convex(const Ring& ring, std::span<const HalfPlane> sides);

// Whether the functions below would be slow: they cost a ring's points times the edges that cross each row.
bool is_jagged(const Ring& ring);

// What lies in `window` of a ring of any shape.
MultiPolygon clipped(const Ring& ring, const Ring& window);

// What lies outside `cover`.
MultiPolygon uncovered(const Ring& ring, const MultiPolygon& cover);

// The same area, as rings that do not cross themselves and all turn one way.
MultiPolygon simplify_polygon(const Ring& ring);

// For a ring from simplify_polygon that a map has since folded: leaves out the loops that now turn the other way.
MultiPolygon remove_folds(const Ring& ring);

}  // namespace augmill
