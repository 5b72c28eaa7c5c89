#include "annotation/annotations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "annotation/forward_map.hpp"
#include "augmill/error.hpp"
#include "util/overloaded.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

void count(ObjectCounts& counts, std::string_view fate, std::string_view reason) {
  ++counts[std::string{fate}];
  ++counts[fmt::format("{}_{}", fate, reason)];
}

// How far a box reaches past the image, in pixels.
double excess(const Box& box, Size size) {
  return std::max({0.0, -box.x, -box.y, box.x + box.width - size.width, box.y + box.height - size.height});
}

// Two decimals of a pixel, or five of the image's size.
double rounding_of(Size size) { return std::max(0.02, 1e-5 * std::max(size.width, size.height)); }

// Returns false if nothing is left.
bool clip_region(Region& region, Size size, bool by_rounding) {
  return std::visit(Overloaded{
                        [&](Box& box) {
                          const Ring corners = corners_of(box);
                          box = between(clamped(corners[0], size), clamped(corners[2], size));
                          return box.width > 0 && box.height > 0;
                        },
                        [&](MultiPolygon& rings) {
                          if (by_rounding)
                            for (Ring& ring : rings)
                              for (Point& point : ring) point = clamped(point, size);
                          ClippedPolygon polygon{std::move(rings)};
                          clip_to(size, polygon);
                          rings = std::move(polygon.rings);
                          return !rings.empty();
                        },
                        [&](const OrientedBox& box) {
                          return !clipped(Ring(box.begin(), box.end()), corners_of(to_box(whole(size)))).empty();
                        },
                        [](const RleMask&) { return true; },
                        [&](Polylines& lines) {
                          for (Ring& line : lines.parts)
                            for (Point& point : line) point = clamped(point, size);
                          return true;
                        },
                    },
                    region);
}

constexpr std::size_t max_objects = 200'000, max_points = 1'000'000;

std::size_t count_points(const Region& region) {
  const auto* lines = std::get_if<Polylines>(&region);
  const MultiPolygon* parts = lines != nullptr ? &lines->parts : std::get_if<MultiPolygon>(&region);
  std::size_t points = 0;
  if (parts != nullptr)
    for (const Ring& part : *parts) points += part.size();
  return points;
}

}  // namespace

Diagnostic UnmovableField::refusal() const {
  return {.kind = DiagnosticKind::unexplained,
          .file = file,
          .line = line,
          .message = fmt::format("\"{}\" holds coordinates that augmill cannot move with the image", name),
          .hint = fmt::format("Add --ignore-column {} to leave it out of OUTPUT.", shell_word(name))};
}

Annotations Annotations::of_objects(const Frame& frame) {
  return {.frame = frame, .counts = {{"read", 0}, {"written", 0}, {"dropped", 0}, {"repaired", 0}}};
}

void Annotations::add(Object object) {
  if (objects.size() >= max_objects)
    throw InputError{fmt::format("the image has more than {} objects, which is the limit", max_objects)};
  if (count_points(object.region) > max_points)
    throw InputError{fmt::format("an object has more than {} points, which is the limit", max_points)};
  ++counts["read"];
  ++counts["written"];
  const Box box = box_of(object.region);
  const double outside = excess(box, frame.size);
  const bool by_rounding = outside <= rounding_of(frame.size);
  if (!(box.width > 0 && box.height > 0) && !std::holds_alternative<Polylines>(object.region)) {
    drop("no_area");
    return;
  }
  if (outside > 0 && !clip_region(object.region, frame.size, by_rounding)) {
    drop("outside_picture");
    return;
  }
  const bool was_clipped = outside > 0 && !std::holds_alternative<OrientedBox>(object.region);
  if (was_clipped && !by_rounding) repair("clipped_to_picture");
  object.changed |= was_clipped;

  for (Keypoint& keypoint : object.keypoints) {
    const double distance = length(keypoint.at - clamped(keypoint.at, frame.size));
    if (keypoint.visibility == 0 || distance == 0) continue;
    if (distance > 1) repair("keypoint_outside_picture");
    keypoint = distance > 1 ? Keypoint{} : Keypoint{clamped(keypoint.at, frame.size), keypoint.visibility};
    object.changed = true;
  }
  objects.push_back(std::move(object));
}

void Annotations::drop(std::string_view reason) {
  --counts["written"];
  count(counts, "dropped", reason);
}

void Annotations::repair(std::string_view reason) { count(counts, "repaired", reason); }

void Annotations::lose(std::string_view what) { count(counts, "lost", what); }

void Annotations::warn(std::string warning) {
  if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(std::move(warning));
}

}  // namespace augmill
