#include "plan/geometry.hpp"

#include <algorithm>
#include <cmath>

namespace augmill {
namespace {

// Twice the signed area of the triangle.
double turn(Point a, Point b, Point c) { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); }

// Takes the three unit vectors to the first three points, and their sum to the fourth.
std::optional<Homography> from_basis(const std::array<Point, 4>& points) {
  const auto& [a, b, c, d] = points;
  const double u = turn(d, b, c), v = turn(a, d, c), w = turn(a, b, d), all = turn(a, b, c);
  const auto [least, most] = std::minmax({std::abs(u), std::abs(v), std::abs(w), std::abs(all)});
  if (!(least > 1e-12 * most)) return std::nullopt;
  return Homography{{u * a.x, v * b.x, w * c.x, u * a.y, v * b.y, w * c.y, u, v, w}};
}

}  // namespace

Box to_box(Rect rect) { return {1.0 * rect.x, 1.0 * rect.y, 1.0 * rect.width, 1.0 * rect.height}; }

Rect bounding(Rect a, Rect b) {
  const int x = std::min(a.x, b.x), y = std::min(a.y, b.y);
  return {x, y, std::max(a.right(), b.right()) - x, std::max(a.bottom(), b.bottom()) - y};
}

std::optional<Homography> Homography::between(const std::array<Point, 4>& from, const std::array<Point, 4>& to) {
  if (from == to && from_basis(from)) return Homography{};
  const auto start = from_basis(from), end = from_basis(to);
  const auto back = start ? start->inverse() : std::nullopt;
  if (!back || !end) return std::nullopt;
  Homography map = *end * *back;
  if (const double last = map.m[8]; last != 0)
    for (double& entry : map.m) entry /= last;
  return map;
}

Point Homography::operator()(Point p) const {
  const double k = m[6] * p.x + m[7] * p.y + m[8];
  return {(m[0] * p.x + m[1] * p.y + m[2]) / k, (m[3] * p.x + m[4] * p.y + m[5]) / k};
}

std::optional<Homography> Homography::inverse() const {
  Homography adjugate{{m[4] * m[8] - m[5] * m[7], m[2] * m[7] - m[1] * m[8], m[1] * m[5] - m[2] * m[4],
                       m[5] * m[6] - m[3] * m[8], m[0] * m[8] - m[2] * m[6], m[2] * m[3] - m[0] * m[5],
                       m[3] * m[7] - m[4] * m[6], m[1] * m[6] - m[0] * m[7], m[0] * m[4] - m[1] * m[3]}};
  const double determinant = m[0] * adjugate.m[0] + m[1] * adjugate.m[3] + m[2] * adjugate.m[6];
  if (!std::isnormal(determinant)) return std::nullopt;
  for (double& entry : adjugate.m) entry /= determinant;
  return adjugate;
}

Homography operator*(const Homography& a, const Homography& b) {
  Homography product;
  for (std::size_t row = 0; row < 9; row += 3)
    for (std::size_t column = 0; column < 3; ++column)
      product.m[row + column] =
          a.m[row] * b.m[column] + a.m[row + 1] * b.m[3 + column] + a.m[row + 2] * b.m[6 + column];
  return product;
}

Homography from_index_grid(const Homography& map) {
  return Homography::translation(0.5, 0.5) * map * Homography::translation(-0.5, -0.5);
}

Homography to_index_grid(const Homography& map) {
  return Homography::translation(-0.5, -0.5) * map * Homography::translation(0.5, 0.5);
}

Rect intersection(Rect a, Rect b) {
  const int x = std::max(a.x, b.x), y = std::max(a.y, b.y);
  return {x, y, std::max(0, std::min(a.right(), b.right()) - x), std::max(0, std::min(a.bottom(), b.bottom()) - y)};
}

Rect pixels_of(const Box& box, Size image) {
  constexpr double rounding = 1e-3;
  const auto cut = [](double at, int length) { return static_cast<int>(std::clamp(at, 0.0, 1.0 * length)); };
  const int x = cut(std::floor(box.x + rounding), image.width - 1),
            y = cut(std::floor(box.y + rounding), image.height - 1);
  return {x, y, std::max(1, cut(std::ceil(box.x + box.width - rounding), image.width) - x),
          std::max(1, cut(std::ceil(box.y + box.height - rounding), image.height) - y)};
}

}  // namespace augmill
