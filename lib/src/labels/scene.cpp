#include "labels/scene.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "annotation/object_transformer.hpp"
#include "augmill/error.hpp"
#include "util/overloaded.hpp"

namespace augmill::labels {
namespace {

void count(LabelOutput& report, std::string_view fate, std::string_view reason) {
  ++report.objects[std::string{fate}];
  ++report.objects[fmt::format("{}_{}", fate, reason)];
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
                    },
                    region);
}

void swap_sides(Object& object) {
  const auto present = [](const Keypoint& keypoint) { return keypoint.visibility != 0; };
  if (object.keypoints.size() < 2 || std::ranges::none_of(object.keypoints, present)) return;
  if (object.flip_index.size() != object.keypoints.size())
    throw InputError{
        fmt::format("the keypoints of \"{}\" cannot be mirrored: nothing says which are left and right", object.name)};
  std::vector<Keypoint> swapped;
  for (const int slot : object.flip_index) swapped.push_back(object.keypoints[slot]);
  object.keypoints = std::move(swapped);
}

// Why an object is not kept; empty if it is.
std::string_view fault(const Object& object, double visibility, const LabelRules& rules, bool moved) {
  if (visibility == 0) return "left_picture";
  if (visibility < rules.min_visibility - 1e-9) return "too_little_visible";
  const Box box = box_of(object.region);
  // Less than a pixel is still a valid label, and a recipe that moves nothing keeps every valid label.
  const double least = moved || rules.min_size > 1 ? std::max(rules.min_size - 1e-9, 0.01) : 0;
  return std::min(box.width, box.height) < least ? "too_small" : "";
}

}  // namespace

Frame frame_of(const EncodedImage& source, bool stored) {
  return stored ? Frame{source.stored, from_exif(source.orientation)} : Frame{source.oriented().size};
}

std::optional<Frame> frame_of(const EncodedImage& source, bool stored, Size declared) {
  for (const bool choice : {stored, !stored})
    if (const Frame frame = frame_of(source, choice); frame.size == declared) return frame;
  return std::nullopt;
}

void Followed::drop(std::string_view reason) {
  --report.objects["written"];
  count(report, "dropped", reason);
}

bool Scene::add(Object object) {
  const Box box = box_of(object.region);
  const double outside = excess(box, frame_.size);
  const bool by_rounding = outside <= rounding_of(frame_.size);
  if (!(box.width > 0 && box.height > 0)) {
    drop("no_area");
    return false;
  }
  if (outside > 0 && !clip_region(object.region, frame_.size, by_rounding)) {
    drop("outside_picture");
    return false;
  }
  const bool was_clipped = outside > 0 && !std::holds_alternative<OrientedBox>(object.region);
  if (was_clipped && !by_rounding) repair("clipped_to_picture");
  object.changed |= was_clipped;

  for (Keypoint& keypoint : object.keypoints) {
    const double distance = length(keypoint.at - clamped(keypoint.at, frame_.size));
    if (keypoint.visibility == 0 || distance == 0) continue;
    if (distance > 1) repair("keypoint_outside_picture");
    keypoint = distance > 1 ? Keypoint{} : Keypoint{clamped(keypoint.at, frame_.size), keypoint.visibility};
    object.changed = true;
  }
  ++report_.objects["read"];
  objects_.push_back(std::move(object));
  return was_clipped && !by_rounding;
}

void Scene::drop(std::string_view reason) {
  ++report_.objects["read"];
  count(report_, "dropped", reason);
}

void Scene::repair(std::string_view reason) { count(report_, "repaired", reason); }

void Scene::warn(std::string warning) {
  if (std::ranges::find(report_.warnings, warning) == report_.warnings.end())
    report_.warnings.push_back(std::move(warning));
}

Followed Scene::follow(const SampledPlan& sampled, const LabelRules& rules) const {
  const TransformChain chain = chain_of(frame_, sampled);
  Followed followed{.size = chain.to, .report = report_};
  if (objects_.empty()) return followed;
  if (auto warning = warn_of_repeats(chain)) followed.report.warnings.push_back(std::move(*warning));

  ObjectTransformer transformer{chain, rules.box_rule};
  for (Object object : objects_) {
    const TransformResult result = transformer.apply(object);
    if (const auto reason = fault(object, result.visibility, rules, !chain.steps.empty()); !reason.empty()) {
      count(followed.report, "dropped", reason);
      continue;
    }
    if (result.mirrored) swap_sides(object);
    if (result.keypoints_lost > 0) followed.report.objects["keypoints_lost"] += result.keypoints_lost;
    followed.objects.push_back(std::move(object));
  }
  followed.report.objects["written"] = std::ssize(followed.objects);
  return followed;
}

bool may_mirror(const Recipe& recipe) {
  constexpr Size size{2048, 2048};
  for (int copy = 0; copy < 64; ++copy) {
    try {
      if (mirrors(chain_of({size}, sample_plan(recipe, "", copy, {size})))) return true;
    } catch (const InputError&) {
      return false;  // The recipe is for other sizes. Each image is checked again as it is mirrored.
    }
  }
  return false;
}

bool is_flip_index(std::span<const int> table, std::size_t count) {
  if (table.size() != count) return false;
  for (int slot = 0; slot < std::ssize(table); ++slot)
    if (table[slot] < 0 || table[slot] >= std::ssize(table) || table[table[slot]] != slot) return false;
  return true;
}

}  // namespace augmill::labels
