#include "labels/geometry/passage.hpp"

#include <algorithm>

#include "labels/geometry/bend.hpp"

namespace augmill::labels {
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

}  // namespace

Passage::Passage(const Move& move) : move_(&move) {
  const auto* backwards = std::get_if<Homography>(&move.output_to_input);
  if (backwards == nullptr) return;
  forwards_ = backwards->inverse().value();
  for (const double sign : {1, -1}) {
    const auto sides = sides_of(move.to, *forwards_, sign);
    Ring outline = cut_convex(corners_of(to_box(whole(move.from))), sides);
    if (area(outline) > 0) windows_.push_back({sides, std::move(outline)});
  }
}

std::optional<Point> Passage::land(Point point) const {
  const std::optional<Point> landed = forwards_ ? (*forwards_)(point) : to_output(move_->output_to_input, point);
  if (!landed || !(length(*landed - clamped(*landed, move_->to)) <= rounding_error)) return std::nullopt;
  return clamped(*landed, move_->to);
}

void Passage::carry(Patch& patch) const { forwards_ ? carry_straight(patch) : carry_bent(patch); }

// Clips before it maps, so that no edge is ever taken across the horizon.
void Passage::carry_straight(Patch& patch) const {
  Rings kept;
  double before = 0, after = 0;
  for (Ring& ring : patch.rings) {
    if (std::ranges::any_of(windows_, [&](const Window& window) { return within(ring, window.sides); })) {
      before += area(ring);
      after += area(ring);
      kept.push_back(std::move(ring));
      continue;
    }
    before += patch.convex ? area(ring) : area(untangled(ring));
    for (const Window& window : windows_)
      for (Ring& part : patch.convex ? Rings{cut_convex(ring, window.sides)} : clipped(ring, window.outline)) {
        if (area(part) < rounding_error) continue;
        after += area(part);
        kept.push_back(std::move(part));
      }
  }
  for (Ring& ring : kept)
    for (Point& point : ring) point = clamped((*forwards_)(point), move_->to);
  patch.rings = std::move(kept);
  if (after < before) patch.share *= after / before;
}

void Passage::carry_bent(Patch& patch) const {
  Rings bent_rings;
  for (const Ring& ring : patch.rings)
    for (const Ring& part : untangled(ring))
      for (Ring& piece : unfolded(bent(part, *move_))) bent_rings.push_back(std::move(piece));
  patch.rings = std::move(bent_rings);
  patch.convex = false;

  clip_to(move_->to, patch);
}

Point Passage::turn(Point vector, Point at) const {
  if (std::holds_alternative<ElasticMap>(move_->output_to_input)) return vector;  // It only wobbles about it.
  constexpr double step = 1e-3;
  const auto from = to_output(move_->output_to_input, at), to = to_output(move_->output_to_input, at + step * vector);
  return from && to ? 1 / step * (*to - *from) : vector;
}

void clip_to(Size size, Patch& patch) {
  const Move stay{Homography{}, size, size};
  Passage{stay}.carry(patch);
}

}  // namespace augmill::labels
