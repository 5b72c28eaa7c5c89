#include "annotation/forward_map.hpp"

#include <algorithm>

#include "util/overloaded.hpp"

namespace augmill {
namespace {

constexpr double warp_tolerance = 0.1, shortest_edge = 0.5;

// An edge any longer could bend to and fro, and still have its middle in place.
double longest_edge(const Map& map) {
  return std::visit(Overloaded{[](const ElasticMap& elastic) { return std::max(1.0, elastic.sigma); },
                               [](const SplineMap& spline) {
                                 return std::max(1.0, std::min(spline.spacing.x, spline.spacing.y) / 2);
                               },
                               [](const GridMap&) { return 8.0; }, [](const LensMap&) { return 32.0; },
                               [](const Homography&) { return 1e300; }},
                    map);
}

class PolygonWarper {
 public:
  explicit PolygonWarper(const GeometricStep& step) : step_(step), longest_(longest_edge(step.output_to_input)) {}

  Ring warp(const Ring& ring) && {
    std::vector<Pair> corners;
    for (const Point point : ring) corners.push_back({point, solve(point, point - (shown(point) - point))});
    for (std::size_t i = 0; i < corners.size(); ++i) {
      result_.push_back(corners[i].output);
      split(corners[i], corners[(i + 1) % corners.size()]);
    }
    return std::move(result_);
  }

 private:
  struct Pair {
    Point input, output;
  };

  [[nodiscard]] Point shown(Point output) const { return to_input(step_.output_to_input, output); }

  // Treats both ends alike, so that a bridge, which is one edge walked both ways, keeps its lack of width.
  void split(const Pair& a, const Pair& b) {
    const double span = length(a.input - b.input);
    if (span <= shortest_edge) return;
    const Point input = 0.5 * (a.input + b.input), guess = 0.5 * (a.output + b.output);
    const bool in_place = length(shown(guess) - input) <= warp_tolerance;
    if (in_place && span <= longest_) return;
    const Pair middle{input, in_place ? guess : solve(input, guess)};
    split(a, middle);
    result_.push_back(middle.output);
    split(middle, b);
  }

  // From a good guess, Newton's method is ten times quicker than to_output, which searches every fold.
  [[nodiscard]] Point solve(Point input, Point guess) const {
    constexpr double delta = 1e-3;
    for (int iteration = 0; iteration < 6; ++iteration) {
      const Point here = shown(guess), miss = input - here;
      if (length(miss) < warp_tolerance / 10) return guess;
      const Point right = 1 / delta * (shown(guess + Point{delta, 0}) - here);
      const Point down = 1 / delta * (shown(guess + Point{0, delta}) - here);
      const double determinant = cross(right, down);
      const Point correction = 1 / determinant * Point{cross(miss, down), cross(right, miss)};
      if (!(determinant > 0.05 && length(correction) < longest_)) break;  // In or near a fold.
      guess = guess + correction;
    }
    return nearest_shown(input);
  }

  // A strong lens never shows the corners of its input. Such a point moves towards the centre until it is shown.
  [[nodiscard]] Point nearest_shown(Point input) const {
    if (const auto output = to_output(step_.output_to_input, input)) return *output;
    Point output = centre_of(to_box(whole(step_.to))), inner = shown(output);
    for (int halving = 0; halving < 16; ++halving) {
      const Point middle = 0.5 * (inner + input);
      const auto found = to_output(step_.output_to_input, middle);
      (found ? inner : input) = middle;
      output = found.value_or(output);
    }
    return output;
  }

  const GeometricStep& step_;
  double longest_;
  Ring result_;
};

}  // namespace

Ring warp_polygon(const Ring& ring, const GeometricStep& step) { return PolygonWarper{step}.warp(ring); }

}  // namespace augmill
