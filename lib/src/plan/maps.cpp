#include "plan/maps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "plan/elastic.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

double distance(Point a, Point b) { return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)); }

double piecewise_linear(const std::vector<double>& from, const std::vector<double>& to, double at) {
  const auto end = static_cast<std::size_t>(std::upper_bound(from.begin() + 1, from.end() - 1, at) - from.begin());
  return to[end - 1] + (at - from[end - 1]) * (to[end] - to[end - 1]) / (from[end] - from[end - 1]);
}

double lens_radius_squared(const LensMap& lens, Point p) {
  const double u = (p.x - lens.centre.x) / lens.focal.x, v = (p.y - lens.centre.y) / lens.focal.y;
  return u * u + v * v;
}

Point scaled_about(Point centre, Point p, double factor) {
  return {centre.x + (p.x - centre.x) * factor, centre.y + (p.y - centre.y) * factor};
}

// Finds the least radius that shows the point's own: walks outwards until it passes it, then bisects.
std::optional<Point> undistort(const LensMap& lens, Point input) {
  const double target = std::sqrt(lens_radius_squared(lens, input));
  if (target == 0) return input;
  const auto shown = [&](double r) { return r * (1 + r * r * (lens.k1 + lens.k2 * r * r)); };
  double low = 0, high = target / 8;
  for (; shown(high) < target; high += target / 8) {
    if (shown(high) <= shown(low) || high > 64 * target) return std::nullopt;
    low = high;
  }
  for (int halving = 0; halving < 48; ++halving) {
    const double middle = (low + high) / 2;
    (shown(middle) < target ? low : high) = middle;
  }
  return scaled_about(lens.centre, input, high / target);
}

Point shifted(const ElasticField& field, Point point) {
  const Point shift = field.shift_at(point);
  return {point.x + shift.x, point.y + shift.y};
}

// Newton's method on q + shift(q) = target, with steps short enough to stay in one fold.
std::optional<Point> solve_elastic(const ElasticField& field, Point target, Point q) {
  constexpr double tolerance = 1e-6, step = 1e-4;
  for (int iteration = 0; iteration < 24; ++iteration) {
    const Point shift = field.shift_at(q), miss{q.x + shift.x - target.x, q.y + shift.y - target.y};
    if (distance(miss, {}) < tolerance) return q;
    const Point right = field.shift_at({q.x + step, q.y}), below = field.shift_at({q.x, q.y + step});
    const double xx = 1 + (right.x - shift.x) / step, xy = (below.x - shift.x) / step;
    const double yx = (right.y - shift.y) / step, yy = 1 + (below.y - shift.y) / step;
    const double determinant = xx * yy - xy * yx;
    if (std::abs(determinant) < 1e-9) break;
    const Point move{(yy * miss.x - xy * miss.y) / determinant, (xx * miss.y - yx * miss.x) / determinant};
    const double brake = std::min(1.0, field.spacing() / 2 / distance(move, {}));
    q = {q.x - brake * move.x, q.y - brake * move.y};
  }
  return std::nullopt;
}

// A fold has several solutions, so Newton starts from rings about the point, out to the nearest one found.
std::optional<Point> unshift(const ElasticField& field, Point input) {
  std::optional<Point> best = solve_elastic(field, input, input);
  const double farthest = 6 * field.rms(), gap = std::max(field.spacing() / 4, farthest / 32);
  for (int ring = 1; (ring - 0.5) * gap < (best ? distance(*best, input) : farthest); ++ring) {
    const int starts = 6 * ring;
    for (int start = 0; start < starts; ++start) {
      const double angle = 2 * std::numbers::pi * start / starts;
      const Point from{input.x + ring * gap * std::cos(angle), input.y + ring * gap * std::sin(angle)};
      const auto found = solve_elastic(field, input, from);
      if (found && (!best || distance(*found, input) < distance(*best, input) - 1e-4)) best = found;
    }
  }
  return best;
}

// Blends four rows of nodes into one, which then serves the whole row of pixels.
void elastic_row(const ElasticField& field, double y, std::span<Point> points) {
  const auto down = field.reach_y(y);
  const std::int64_t first = field.reach_x(0).first, last = field.reach_x(static_cast<double>(points.size())).first + 3;
  std::vector<Point> nodes;
  for (std::int64_t column = first; column <= last; ++column) {
    Point& sum = nodes.emplace_back();
    for (int j = 0; j < 4; ++j) {
      const Point node = field.node(column, down.first + j);
      sum = {sum.x + down.weights[j] * node.x, sum.y + down.weights[j] * node.y};
    }
  }
  for (double x = 0.5; Point & point : points) {
    const auto across = field.reach_x(x);
    point = {x, y};
    for (int i = 0; i < 4; ++i) {
      const Point& node = nodes[across.first - first + i];
      point = {point.x + across.weights[i] * node.x, point.y + across.weights[i] * node.y};
    }
    x += 1;
  }
}

}  // namespace

Point to_input(const Map& map, Point output) {
  return std::visit(Overloaded{
                        [&](const Homography& homography) { return homography(output); },
                        [&](const ElasticMap& elastic) { return shifted(ElasticField{elastic}, output); },
                        [&](const SplineMap& spline) { return shifted(ElasticField{spline}, output); },
                        [&](const GridMap& grid) {
                          return Point{piecewise_linear(grid.x.output, grid.x.input, output.x),
                                       piecewise_linear(grid.y.output, grid.y.input, output.y)};
                        },
                        [&](const LensMap& lens) {
                          const double r2 = lens_radius_squared(lens, output);
                          return scaled_about(lens.centre, output, 1 + r2 * (lens.k1 + lens.k2 * r2));
                        },
                    },
                    map);
}

std::optional<Point> to_output(const Map& map, Point input) {
  using Found = std::optional<Point>;
  return std::visit(Overloaded{
                        [&](const Homography& homography) -> Found {
                          const auto inverse = homography.inverse();
                          if (!inverse) return std::nullopt;
                          const Point output = (*inverse)(input);
                          return std::isfinite(output.x + output.y) ? Found{output} : std::nullopt;
                        },
                        [&](const ElasticMap& elastic) { return unshift(ElasticField{elastic}, input); },
                        [&](const SplineMap& spline) { return unshift(ElasticField{spline}, input); },
                        [&](const GridMap& grid) -> Found {
                          return Point{piecewise_linear(grid.x.input, grid.x.output, input.x),
                                       piecewise_linear(grid.y.input, grid.y.output, input.y)};
                        },
                        [&](const LensMap& lens) { return undistort(lens, input); },
                    },
                    map);
}

void row_to_input(const Map& map, int row, std::span<Point> points) {
  const double y = row + 0.5;
  if (const auto* elastic = std::get_if<ElasticMap>(&map)) {
    elastic_row(ElasticField{*elastic}, y, points);
    return;
  }
  if (const auto* spline = std::get_if<SplineMap>(&map)) {
    elastic_row(ElasticField{*spline}, y, points);
    return;
  }
  for (double x = 0.5; Point & point : points) {
    point = to_input(map, {x, y});
    x += 1;
  }
}

bool fits_float32(const Map& map, Size input, Size output) {
  // Up to here a float is within 1/2000 of a pixel, which on the sharpest edge is an eighth of a level.
  constexpr double limit = 16384;
  if (std::max({input.width, input.height, output.width, output.height}) > limit) return false;
  if (const auto* elastic = std::get_if<ElasticMap>(&map)) return std::abs(elastic->alpha) < limit / 4;
  if (const auto* spline = std::get_if<SplineMap>(&map)) return ElasticField{*spline}.rms() < limit / 16;

  const double right = output.width, bottom = output.height;
  const auto* homography = std::get_if<Homography>(&map);
  return std::ranges::all_of(
      std::array<Point, 4>{{{0, 0}, {right, 0}, {0, bottom}, {right, bottom}}}, [&](Point corner) {
        if (homography != nullptr) {
          // The divisor is small beside its own terms near the horizon, and there it has no
          // precision left.
          const auto& m = homography->m;
          const double fraction = (m[6] * corner.x + m[7] * corner.y + m[8]) / m[8];
          if (!(fraction > 1.0 / 16 && fraction < 16 && std::abs(m[8]) > 1e-9 && std::abs(m[8]) < 1e9)) return false;
        }
        const Point from = to_input(map, corner);
        return std::abs(from.x) < 1.25 * limit && std::abs(from.y) < 1.25 * limit;
      });
}

}  // namespace augmill
