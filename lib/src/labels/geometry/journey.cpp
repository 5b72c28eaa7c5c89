#include "labels/geometry/journey.hpp"

#include <algorithm>

#include "util/overloaded.hpp"

namespace augmill::labels {
namespace {

constexpr double whole_share = 1 - 1e-6;

}  // namespace

Box box_of(const Region& region) {
  return std::visit(Overloaded{[](const Box& box) { return box; }, [](const Rings& rings) { return bounds(rings); },
                               [](const OrientedBox& box) { return bounds(box); },
                               [](const Bitmap& bitmap) { return bounds(bitmap); }},
                    region);
}

Journey::Journey(const Route& route, BoxRule box_rule)
    : route_(&route), box_rule_(box_rule), passages_(route.moves.begin(), route.moves.end()) {}

Arrival Journey::take(Object& object) {
  if (passages_.empty()) return {};
  const auto* oriented = std::get_if<OrientedBox>(&object.region);
  const Axes before = oriented != nullptr ? axes_of(*oriented) : Axes{{1, 0}, {0, 1}};
  Axes after = before;
  Arrival arrival{.share = std::visit([&](auto& region) { return take_region(region, after); }, object.region)};
  arrival.mirrored = cross(before.first, before.second) * cross(after.first, after.second) < 0;
  object.changed = true;
  object.cut = arrival.share < whole_share;
  object.turned = dot(before.first, after.first) < -0.5 * length(before.first) * length(after.first);

  for (Keypoint& keypoint : object.keypoints) {
    if (keypoint.visibility == 0) continue;
    const auto landed = land(keypoint.at);
    keypoint = landed ? Keypoint{*landed, keypoint.visibility} : Keypoint{};
    if (!landed) ++arrival.keypoints_lost;
  }
  return arrival;
}

// The shape travels, not its box: a box made anew after each step would grow with each.
double Journey::take_region(Box& box, Axes& axes) {
  Patch patch{{box_rule_ == BoxRule::ellipse ? ellipse_in(box) : corners_of(box)}, true};
  carry(patch, axes);
  if (patch.share > 0) box = bounds(patch.rings);
  return patch.share;
}

double Journey::take_region(Rings& rings, Axes& axes) {
  Patch patch{std::move(rings)};
  carry(patch, axes);
  rings = std::move(patch.rings);

  // Clipping and folds leave specks, which would print as rings of no area.
  constexpr double speck = 0.05;
  const auto is_speck = [](const Ring& ring) { return bounds(ring).width * bounds(ring).height < speck; };
  if (!std::ranges::all_of(rings, is_speck)) std::erase_if(rings, is_speck);
  return patch.share;
}

// A box that stays whole and straight keeps its own corners, even those that were outside from the start.
double Journey::take_region(OrientedBox& box, Axes& axes) {
  Patch patch{{Ring(box.begin(), box.end())}};
  clip_to(route_->from, patch);
  patch.share = 1;
  carry(patch, axes);
  if (patch.share == 0) return 0;

  const auto in_picture = [&](Point corner) { return corner == clamped(corner, route_->from); };
  const bool all_inside = std::ranges::all_of(box, in_picture);  // Otherwise one may be past a horizon.
  const bool keeps_corners = std::ranges::all_of(passages_, [&](const Passage& passage) {
    return passage.straight() != nullptr && (all_inside || passage.straight()->is_affine());
  });
  if (keeps_corners && patch.share >= whole_share) {
    for (const Passage& passage : passages_) std::ranges::transform(box, box.begin(), *passage.straight());
  } else {
    box = refitted(patch.rings, axes);
  }
  box = no_larger_than(route_->to, box);
  return patch.share;
}

// Pixels cannot be counted on the way, where they change their size, so a sample of points tells the share.
double Journey::take_region(Bitmap& bitmap, Axes& axes) {
  Patch frame{{corners_of(bounds(bitmap))}, true};
  carry(frame, axes);
  if (frame.share == 0) return 0;
  double share = 1;
  if (frame.share < whole_share) {
    const std::vector<Point> points = spread_points(bitmap, 400);
    const auto landed = std::ranges::count_if(points, [&](Point point) { return land(point).has_value(); });
    share = std::max(0.5, static_cast<double>(landed)) / static_cast<double>(points.size());
  }
  if (!pixels_) pixels_ = pixel_map(*route_, Borders::fill);
  bitmap = mapped(bitmap, *pixels_);
  return area(bitmap) > 0 ? share : 0;
}

void Journey::carry(Patch& patch, Axes& axes) const {
  for (const Passage& passage : passages_) {
    if (patch.rings.empty()) break;
    const Point centre = centre_of(bounds(patch.rings));
    axes = {passage.turn(axes.first, centre), passage.turn(axes.second, centre)};
    passage.carry(patch);
  }
  if (patch.rings.empty()) patch.share = 0;
}

std::optional<Point> Journey::land(Point point) const {
  std::optional<Point> at = point;
  for (const Passage& passage : passages_)
    if (at) at = passage.land(*at);
  return at;
}

}  // namespace augmill::labels
