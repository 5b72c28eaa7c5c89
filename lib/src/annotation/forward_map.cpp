#include "annotation/forward_map.hpp"

#include <algorithm>

#include "annotation/raster.hpp"
#include "plan/elastic.hpp"

namespace augmill {
namespace {

constexpr double rounding_error = 1e-6;  // In pixels: a point so near the edge is not outside.

// The sides of an output of `size`, seen from the input. With (X, Y, k) the image of a point, 0 <= X/k <= width is two
// linear conditions once the sign of k is chosen.
std::array<HalfPlane, 4> sides_of(Size size, const Homography& forwards, double sign) {
  const auto& m = forwards.m;
  const auto side = [&](double x, double y, double k) {
    const Point normal{x * m[0] + y * m[3] + k * m[6], x * m[1] + y * m[4] + k * m[7]};
    const double scale = sign / std::max(length(normal), 1e-100);
    return HalfPlane{scale * normal, scale * (x * m[2] + y * m[5] + k * m[8])};
  };
  return {side(1, 0, 0), side(-1, 0, size.width), side(0, 1, 0), side(0, -1, size.height)};
}

bool within(const Ring& ring, std::span<const HalfPlane> sides) {
  return std::ranges::all_of(sides, [&](const HalfPlane& side) {
    return std::ranges::all_of(ring, [&](Point point) { return side.depth(point) >= -rounding_error; });
  });
}

// Then folds are all over the image, and the search for where a point lands takes a hundred times as long.
bool folds_everywhere(const Map& map) {
  constexpr double most_slope = 0.41;  // For `elastic`, that is an alpha of 2.5 sigmas.
  const auto is_steep = [](const ElasticField& field) { return field.rms() > most_slope * field.spacing(); };
  if (const auto* elastic = std::get_if<ElasticMap>(&map)) return is_steep(ElasticField{*elastic});
  const auto* spline = std::get_if<SplineMap>(&map);
  return spline != nullptr && is_steep(ElasticField{*spline});
}

}  // namespace

ForwardMap::ForwardMap(const GeometricStep& step) : step_(&step) {
  const auto* backwards = std::get_if<Homography>(&step.output_to_input);
  if (backwards == nullptr) return;
  forwards_ = backwards->inverse().value();
  for (const double sign : {1, -1}) {
    const auto sides = sides_of(step.to, *forwards_, sign);
    Ring polygon = cut_convex(corners_of(to_box(whole(step.from))), sides);
    if (area(polygon) > 0) windows_.push_back({sides, std::move(polygon)});
  }
}

std::optional<Point> ForwardMap::map_point(Point point) const {
  const std::optional<Point> landed = forwards_ ? (*forwards_)(point) : to_output(step_->output_to_input, point);
  if (!landed || !(length(*landed - clamped(*landed, step_->to)) <= rounding_error)) return std::nullopt;
  return clamped(*landed, step_->to);
}

void ForwardMap::map_polygon(ClippedPolygon& polygon) const {
  constexpr double enough_pixels = 64;
  const auto is_slow_to_clip = [&](const Ring& ring) { return is_jagged(ring) && !shows_whole(ring); };
  if (std::ranges::any_of(polygon.rings, is_slow_to_clip) ||
      (folds_everywhere(step_->output_to_input) && area(polygon.rings) >= enough_pixels))
    map_as_pixels(polygon);
  else if (forwards_)
    map_projective(polygon);
  else
    map_nonlinear(polygon);
}

bool ForwardMap::shows_whole(const Ring& ring) const {
  return std::ranges::any_of(windows_, [&](const Window& window) { return within(ring, window.sides); });
}

// Right only to a pixel, but the cost depends neither on the folds nor on how the edges lie to each other.
void ForwardMap::map_as_pixels(ClippedPolygon& polygon) const {
  if (!pixels_) pixels_ = RleMapper{{step_->from, step_->to, {*step_}}};
  const RleMask before = rasterized(polygon.rings, step_->from);
  const bool folds = folds_everywhere(step_->output_to_input);
  polygon.visibility *= fraction_where(before, [&](Point point) {
    if (!folds) return map_point(point).has_value();
    const Point about = point - (to_input(step_->output_to_input, point) - point);
    return about == clamped(about, step_->to);
  });
  polygon.rings = trace_polygons((*pixels_)(before));
  polygon.convex = false;
}

// Clips before it maps, so that no edge is ever taken across the horizon.
void ForwardMap::map_projective(ClippedPolygon& polygon) const {
  MultiPolygon kept;
  double before = 0, after = 0;
  for (Ring& ring : polygon.rings) {
    if (shows_whole(ring)) {
      before += area(ring);
      after += area(ring);
      kept.push_back(std::move(ring));
      continue;
    }
    before += polygon.convex ? area(ring) : area(simplify_polygon(ring));
    for (const Window& window : windows_)
      for (Ring& part : polygon.convex ? MultiPolygon{cut_convex(ring, window.sides)} : clipped(ring, window.polygon)) {
        if (area(part) < rounding_error) continue;
        after += area(part);
        kept.push_back(std::move(part));
      }
  }
  for (Ring& ring : kept)
    for (Point& point : ring) point = clamped((*forwards_)(point), step_->to);
  polygon.rings = std::move(kept);
  if (after < before) polygon.visibility *= after / before;
}

void ForwardMap::map_nonlinear(ClippedPolygon& polygon) const {
  MultiPolygon warped;
  for (const Ring& ring : polygon.rings)
    for (const Ring& part : simplify_polygon(ring))
      for (Ring& piece : remove_folds(warp_polygon(part, *step_))) warped.push_back(std::move(piece));
  polygon.rings = std::move(warped);
  polygon.convex = false;

  clip_to(step_->to, polygon);
}

Point ForwardMap::map_vector(Point vector, Point at) const {
  if (std::holds_alternative<ElasticMap>(step_->output_to_input)) return vector;  // It only wobbles about it.
  constexpr double delta = 1e-3;
  const auto from = to_output(step_->output_to_input, at), to = to_output(step_->output_to_input, at + delta * vector);
  return from && to ? 1 / delta * (*to - *from) : vector;
}

void clip_to(Size size, ClippedPolygon& polygon) {
  const GeometricStep stay{Homography{}, size, size};
  ForwardMap{stay}.map_polygon(polygon);
}

double scale_of(const TransformChain& chain) {
  Point across{1, 0}, down{0, 1};
  for (const GeometricStep& step : chain.steps) {
    const ForwardMap map{step};
    if (map.homography() == nullptr || !map.homography()->is_affine()) return 0;
    across = map.map_vector(across, {});
    down = map.map_vector(down, {});
  }
  constexpr double rounding = 0.02;  // A resize that keeps the aspect ratio still rounds each side.
  const double area = std::abs(cross(across, down));
  const bool is_uniform =
      std::abs(length(across) / length(down) - 1) <= rounding && std::abs(dot(across, down)) <= rounding * area;
  return is_uniform ? std::sqrt(area) : 0;
}

}  // namespace augmill
