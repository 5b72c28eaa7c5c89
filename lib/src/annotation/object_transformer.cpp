#include "annotation/object_transformer.hpp"

#include <algorithm>
#include <cmath>

namespace augmill {
namespace {

constexpr double fully_visible = 1 - 1e-6;

std::optional<Rect> crop_of(const GeometricStep& step) {
  if (step.sampling != SamplingKind::copy) return std::nullopt;
  const Point corner = to_input(step.output_to_input, {});
  const Rect rect{static_cast<int>(corner.x), static_cast<int>(corner.y), step.to.width, step.to.height};
  const bool is_crop =
      step.output_to_input == Map{output_to_input(Crop{rect})} && bounding(rect, whole(step.from)) == whole(step.from);
  return is_crop ? std::optional{rect} : std::nullopt;
}

// For a ring that does not cross itself, that means convex.
bool turns_one_way(const Ring& ring) {
  bool left = false, right = false;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Point corner = ring[(i + 1) % ring.size()];
    const double turn = cross(corner - ring[i], ring[(i + 2) % ring.size()] - corner);
    left |= turn > 0;
    right |= turn < 0;
  }
  return !left || !right;
}

// Appends a point, or moves the last one there if that leaves the line within `tolerance` of where it was.
void extend(Ring& line, Point point, double tolerance) {
  if (line.size() >= 2) {
    const Point start = line[line.size() - 2], before = line.back() - start, after = point - start;
    if (dot(before, point - line.back()) >= 0 && std::abs(cross(before, after)) <= tolerance * length(after))
      line.pop_back();
  }
  line.push_back(point);
}

}  // namespace

ObjectTransformer::ObjectTransformer(const TransformChain& chain, BoxRule box_rule)
    : chain_(&chain), box_rule_(box_rule), maps_(chain.steps.begin(), chain.steps.end()) {}

TransformResult ObjectTransformer::apply(Object& object) {
  if (maps_.empty()) return {};
  const auto* oriented = std::get_if<OrientedBox>(&object.region);
  const Axes before = oriented != nullptr ? axes_of(*oriented) : Axes{{1, 0}, {0, 1}};
  Axes after = before;
  is_box_ = object.is_box;
  TransformResult result{.visibility =
                             std::visit([&](auto& region) { return transform_region(region, after); }, object.region)};
  result.mirrored = cross(before.first, before.second) * cross(after.first, after.second) < 0;
  object.changed = true;
  object.visibility *= result.visibility;
  object.truncated = object.visibility < fully_visible;
  object.facing_reversed ^= dot(before.first, after.first) < -0.5 * length(before.first) * length(after.first);

  for (Keypoint& keypoint : object.keypoints) {
    if (keypoint.visibility == 0) continue;
    const auto landed = map_point(keypoint.at);
    keypoint = landed ? Keypoint{*landed, keypoint.visibility} : Keypoint{};
    if (!landed) ++result.keypoints_lost;
  }
  return result;
}

// The shape travels, not its box: a box made anew after each step would grow with each.
double ObjectTransformer::transform_region(Box& box, Axes& axes) {
  ClippedPolygon polygon{{box_rule_ == BoxRule::ellipse ? ellipse_in(box) : corners_of(box)}, true};
  map_polygon(polygon, axes);
  if (polygon.visibility > 0) box = bounds(polygon.rings);
  return polygon.visibility;
}

double ObjectTransformer::transform_region(MultiPolygon& rings, Axes& axes) {
  const bool is_convex = is_box_ && rings.size() == 1 && turns_one_way(rings.front());
  ClippedPolygon polygon{std::move(rings), is_convex};
  map_polygon(polygon, axes);
  rings = std::move(polygon.rings);

  // Clipping and folds leave specks, which would print as rings of no area.
  constexpr double speck = 0.05;
  const auto is_speck = [](const Ring& ring) { return bounds(ring).width * bounds(ring).height < speck; };
  if (!std::ranges::all_of(rings, is_speck)) std::erase_if(rings, is_speck);
  return polygon.visibility;
}

// A box that stays whole and straight keeps its own corners, even those that were outside from the start.
double ObjectTransformer::transform_region(OrientedBox& box, Axes& axes) {
  ClippedPolygon polygon{{Ring(box.begin(), box.end())}};
  clip_to(chain_->from, polygon);
  polygon.visibility = 1;
  map_polygon(polygon, axes);
  if (polygon.visibility == 0) return 0;

  const auto in_image = [&](Point corner) { return corner == clamped(corner, chain_->from); };
  const bool all_inside = std::ranges::all_of(box, in_image);  // Otherwise one may be past a horizon.
  const bool keeps_corners = std::ranges::all_of(maps_, [&](const ForwardMap& map) {
    return map.homography() != nullptr && (all_inside || map.homography()->is_affine());
  });
  if (keeps_corners && polygon.visibility >= fully_visible) {
    for (const ForwardMap& map : maps_) std::ranges::transform(box, box.begin(), *map.homography());
  } else {
    box = refitted(polygon.rings, axes);
  }
  box = no_larger_than(chain_->to, box);
  return polygon.visibility;
}

// Pixels cannot be counted on the way, where they change their size, so a sample of points tells the visibility.
double ObjectTransformer::transform_region(RleMask& rle, Axes& axes) {
  ClippedPolygon frame{{corners_of(bounds(rle))}, true};
  map_polygon(frame, axes);
  if (frame.visibility == 0) return 0;
  const auto lands = [&](Point point) { return map_point(point).has_value(); };
  const double visibility = frame.visibility < fully_visible ? fraction_where(rle, lands) : 1;
  // A crop that comes first is taken on the runs, or each tile would cost the whole image for each object.
  TransformChain rest = *chain_;
  if (const auto crop = crop_of(rest.steps.front())) {
    rle = cropped(rle, *crop);
    rest.from = crop->size();
    rest.steps.erase(rest.steps.begin());
  }
  if (!rest.steps.empty()) {
    if (!pixels_) pixels_ = RleMapper{rest};
    rle = (*pixels_)(rle);
  }
  return area(rle) > 0 ? visibility : 0;
}

double ObjectTransformer::transform_region(Polylines& lines, Axes& axes) {
  Point at = lines.parts.front().front();
  for (const ForwardMap& map : maps_) {
    axes = {map.map_vector(axes.first, at), map.map_vector(axes.second, at)};
    at = map.map_point(at).value_or(at);
  }
  return map_lines(lines, [&](Point point) { return map_point(point); });
}

// Each line is walked in short steps, so that it bends with the map.
double map_lines(Polylines& lines, const std::function<std::optional<Point>(Point)>& map_point) {
  constexpr double stride = 0.25, tolerance = 1e-3;
  std::vector<Ring> kept;
  double visited = 0, inside = 0;
  for (const Ring& line : lines.parts) {
    bool is_open = false;
    const auto visit = [&](Point point, bool is_vertex) {
      const auto mapped = map_point(point);
      ++visited;
      if (mapped && !is_open) kept.emplace_back();
      is_open = mapped.has_value();
      if (!is_open) return;
      ++inside;
      extend(kept.back(), *mapped, tolerance);
      if (is_vertex) kept.back().push_back(*mapped);  // Twice, so that the next point cannot take its place.
    };
    visit(line.front(), true);
    for (std::size_t end = 1; end < line.size(); ++end) {
      const Point edge = line[end] - line[end - 1];
      const int steps = static_cast<int>(std::clamp(length(edge) / stride, 1.0, 1e6));
      for (int step = 1; step <= steps; ++step) visit(line[end - 1] + 1.0 * step / steps * edge, step == steps);
    }
  }
  for (Ring& line : kept) line.erase(std::ranges::unique(line).begin(), line.end());
  lines.parts = std::move(kept);
  return inside / visited;
}

void ObjectTransformer::map_polygon(ClippedPolygon& polygon, Axes& axes) const {
  for (const ForwardMap& map : maps_) {
    if (polygon.rings.empty()) break;
    const Point centre = centre_of(bounds(polygon.rings));
    axes = {map.map_vector(axes.first, centre), map.map_vector(axes.second, centre)};
    map.map_polygon(polygon);
  }
  if (polygon.rings.empty()) polygon.visibility = 0;
}

std::optional<Point> ObjectTransformer::map_point(Point point) const {
  std::optional<Point> at = point;
  for (const ForwardMap& map : maps_)
    if (at) at = map.map_point(*at);
  return at;
}

}  // namespace augmill
