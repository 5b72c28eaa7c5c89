#include "annotation/transform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "annotation/object_transformer.hpp"
#include "augmill/error.hpp"

namespace augmill {
namespace {

void swap_sides(Object& object) {
  const auto present = [](const Keypoint& keypoint) { return keypoint.visibility != 0; };
  if (object.keypoints.size() < 2 || std::ranges::none_of(object.keypoints, present)) return;
  const Category& category = *object.category;
  if (category.flip_index.size() != object.keypoints.size())
    throw InputError{fmt::format("the keypoints of \"{}\" cannot be mirrored: nothing says which are left and right",
                                 category.name)};
  std::vector<Keypoint> swapped;
  for (const int slot : category.flip_index) swapped.push_back(object.keypoints[slot]);
  object.keypoints = std::move(swapped);
}

// Why an object is not kept; empty if it is.
std::string_view reason_to_drop(const Object& object, double visibility, const LabelRules& rules, bool moved) {
  if (visibility == 0) return "left_picture";
  if (visibility < rules.min_visibility - 1e-9) return "too_little_visible";
  if (std::holds_alternative<Polylines>(object.region)) return {};
  const Box box = box_of(object.region);
  // Less than a pixel is still a valid label, and a recipe that moves nothing keeps every valid label.
  const double least = moved || rules.min_size > 1 ? std::max(rules.min_size - 1e-9, 0.01) : 0;
  return std::min(box.width, box.height) < least || box.width * box.height < rules.min_area - 1e-6 ? "too_small" : "";
}

void transform_objects(Annotations& annotations, const TransformChain& chain, const LabelRules& rules) {
  if (annotations.objects.empty()) return;
  if (auto warning = warn_of_repeats(chain)) annotations.warn(std::move(*warning));

  ObjectTransformer transformer{chain, rules.box_rule};
  for (Object& object : std::exchange(annotations.objects, {})) {
    const TransformResult result = transformer.apply(object);
    std::string_view reason = reason_to_drop(object, result.visibility, rules, !chain.steps.empty());
    if (reason.empty() && object.parent &&
        !std::ranges::binary_search(annotations.objects, *object.parent, {}, &Object::record))
      reason = "with_its_object";
    if (!reason.empty()) {
      annotations.drop(reason);
      continue;
    }
    if (result.mirrored) swap_sides(object);
    if (result.keypoints_lost > 0) annotations.counts["keypoints_lost"] += result.keypoints_lost;
    annotations.objects.push_back(std::move(object));
  }
}

void transform_mask(MaskLayer& layer, const SampledPlan& sampled, int fill) try {
  const TransformChain chain = chain_of(layer.frame, sampled);
  if (chain.steps.empty()) return;
  layer.mask = std::make_shared<const Mask>(mapped(*layer.mask, chain, fill));
  layer.frame = {chain.to};
  layer.png.reset();
} catch (const InputError& error) {
  throw InputError{fmt::format("{}: {}", layer.name, error.what())};
}

}  // namespace

Annotations touching(const Annotations& annotations, Rect part, bool keeps_counts) {
  const auto& [size, orientation] = annotations.frame;
  Ring corners = corners_of(to_box(part));
  std::ranges::transform(corners, corners.begin(), output_to_input(orientation, size));
  const Box window = bounds(corners);

  Annotations kept{.frame = annotations.frame,
                   .masks = annotations.masks,
                   .classes = annotations.classes,
                   .other_records = annotations.other_records,
                   .native = annotations.native,
                   .warnings = annotations.warnings};
  std::ranges::copy_if(annotations.objects, std::back_inserter(kept.objects), [&](const Object& object) {
    const Box box = box_of(object.region);
    return box.x < window.x + window.width && window.x < box.x + box.width && box.y < window.y + window.height &&
           window.y < box.y + box.height;
  });
  if (annotations.counts.empty()) return kept;
  kept.counts = keeps_counts ? annotations.counts : Annotations::of_objects({}).counts;
  kept.counts["written"] = std::ssize(kept.objects);
  kept.counts["read"] = kept.counts["written"] + kept.counts["dropped"];
  return kept;
}

Annotations transform(Annotations annotations, const SampledPlan& sampled, const LabelRules& rules) {
  const TransformChain chain = chain_of(annotations.frame, sampled);
  transform_objects(annotations, chain, rules);
  for (MaskLayer& layer : annotations.masks) transform_mask(layer, sampled, rules.mask_fill);
  annotations.frame = {chain.to};
  return annotations;
}

}  // namespace augmill
