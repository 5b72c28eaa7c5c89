#include "annotation/transform.hpp"

#include <algorithm>
#include <utility>

#include "annotation/mask_areas.hpp"
#include "annotation/mirror.hpp"
#include "annotation/object_transformer.hpp"
#include "annotation/partner.hpp"
#include "annotation/paste.hpp"
#include "augmill/error.hpp"

namespace augmill {

namespace {

// Why an object is not kept; empty if it is.
std::string_view reason_to_drop(const Object& object, const LabelRules& rules, bool moved) {
  if (object.visibility < rules.min_visibility - 1e-9) return "too_little_visible";
  if (std::holds_alternative<Polylines>(object.region)) return {};
  const Box box = box_of(object.region);
  // Less than a pixel is still a valid label, and a recipe that moves nothing keeps every valid label.
  const double least = moved || rules.min_size > 1 ? std::max(rules.min_size - 1e-9, 0.01) : 0;
  return std::min(box.width, box.height) < least || box.width * box.height < rules.min_area - 1e-6 ? "too_small" : "";
}

// Keeps the objects for which `judge` gives no reason, unless they are parts of one that goes.
template <class Judge>
void drop_objects(Annotations& annotations, const Judge& judge) {
  const auto key_of = [](const Object& object) { return ObjectKey{object.source, object.record}; };
  for (Object& object : std::exchange(annotations.objects, {})) {
    std::string_view reason = judge(object);
    if (reason.empty() && object.parent &&
        !std::ranges::binary_search(annotations.objects, ObjectKey{object.source, *object.parent}, {}, key_of))
      reason = "with_its_object";
    if (reason.empty())
      annotations.objects.push_back(std::move(object));
    else
      annotations.drop(reason);
  }
}

void transform_objects(Annotations& annotations, const TransformChain& chain, const LabelRules& rules, bool moved) {
  if (annotations.objects.empty()) return;
  ObjectTransformer transformer{chain, rules.box_rule};
  drop_objects(annotations, [&](Object& object) {
    const TransformResult result = transformer.apply(object);
    const std::string_view reason = result.visibility == 0 ? "left_picture" : reason_to_drop(object, rules, moved);
    if (!reason.empty()) return reason;
    if (result.mirrored) mirror_object(object, annotations);
    if (result.keypoints_lost > 0) annotations.counts["keypoints_lost"] += result.keypoints_lost;
    return reason;
  });
}

void transform_layer(MaskLayer& layer, const TransformChain& chain, const Annotations& annotations,
                     const LabelRules& rules) try {
  if (chain.steps.empty()) return;
  Mask mask = transform_mask(*layer.mask, chain, fill_value(layer, rules));
  if (repeats_pixels(chain) && numbers_objects(layer, rules)) renumber_repeats(mask, chain, fill_value(layer, rules));
  if (annotations.mirror_pairs && !numbers_objects(layer, rules) && mirrors(chain))
    mirror_values(mask, *annotations.mirror_pairs);
  layer.mask = std::make_shared<const Mask>(std::move(mask));
  layer.frame = {chain.to};
  layer.png.reset();
} catch (const InputError& error) {
  throw InputError{error.about(layer.name)};
}

void require_movable(const Annotations& annotations) {
  if (!annotations.unmovable_fields.empty()) throw InputError{annotations.unmovable_fields.front().refusal()};
}

void follow_stages(Annotations& annotations, const SampledPlan& sampled, std::size_t first, std::size_t end,
                   const LabelRules& rules) {
  const TransformChain chain = chain_of(annotations.frame, sampled, first, end);
  if (!chain.steps.empty()) require_movable(annotations);
  transform_objects(annotations, chain, rules, !chain.steps.empty() || !sampled.pastes.empty());
  for (MaskLayer& layer : annotations.masks)
    transform_layer(layer, chain_of(layer.frame, sampled, first, end), annotations, rules);
  if (mirrors(chain)) {
    annotations.is_mirrored = !annotations.is_mirrored;
    mirror_classes(annotations);
  }
  if (!chain.steps.empty())
    for (std::string& warning : std::exchange(annotations.warnings_if_moved, {})) annotations.warn(std::move(warning));
  annotations.frame = {chain.to};
  annotations.scale *= scale_of(chain);
}

// Takes the labels of an image and of its partners through all the stages and pastes.
class Mixer {
 public:
  using Prepare = Annotations (*)(Annotations);

  Mixer(const LabelRules& rules, Prepare prepare) : last_rules_(rules), rules_(rules), prepare_(prepare) {
    rules_.min_size = rules_.min_area = 0;  // Only the output's pixels count for those.
  }

  [[nodiscard]] Annotations mix(Annotations own, const SampledPlan& sampled) const {
    Annotations annotations = follow(std::move(own), sampled, last_rules_);
    for (Object& object : annotations.objects)
      if (std::exchange(object.is_box, false)) object.region = box_of(object.region);
    annotations.scale = 0;  // Each image has its own.
    return annotations;
  }

 private:
  [[nodiscard]] Annotations follow(Annotations own, const SampledPlan& sampled, const LabelRules& at_the_end) const {
    Annotations annotations = prepare_(std::move(own));
    // A box made anew at each paste would grow under each rotation, and forget what is covered.
    for (Object& object : annotations.objects)
      if (const auto* box = std::get_if<Box>(&object.region)) {
        object.region = MultiPolygon{rules_.box_rule == BoxRule::ellipse ? ellipse_in(*box) : corners_of(*box)};
        object.is_box = true;
      }

    std::size_t done = 0;
    for (const Paste& paste : sampled.pastes) {
      follow_stages(annotations, sampled, std::exchange(done, paste.stage), paste.stage, rules_);
      Annotations partner = paste.partner->annotations();
      require_movable(partner);
      if (annotations.masks.empty()) partner.masks.clear();
      partner = follow(std::move(partner), *paste.sampled, rules_);
      for (std::string& warning : partner.warnings_if_moved) partner.warn(std::move(warning));
      paste_labels(annotations, paste, std::move(partner), rules_);
      drop_objects(annotations, [](const Object& object) { return object.visibility == 0 ? "covered" : ""; });
    }
    follow_stages(annotations, sampled, done, sampled.plan.stages.size(), at_the_end);
    return annotations;
  }

  const LabelRules& last_rules_;
  LabelRules rules_;
  Prepare prepare_;
};

// Each class of the whole image, as an object that fills it and whose opacity is the class's weight.
Annotations classes_as_objects(Annotations annotations) {
  Annotations filled{.frame = annotations.frame, .mirror_pairs = std::move(annotations.mirror_pairs)};
  const auto add = [&](CategoryRef category, double weight) {
    filled.objects.push_back({.category = std::move(category),
                              .region = MultiPolygon{corners_of(to_box(whole(filled.frame.size)))},
                              .record = filled.objects.size(),
                              .opacity = weight});
  };
  add(unlisted({}), 1);  // Record 0 measures the image's share, even if the image has no class.
  for (const auto& [name, weight] : annotations.weights) add(unlisted({.name = name}), weight);
  if (annotations.weights.empty())
    for (const CategoryRef& category : annotations.classes) add(category, 1);
  return filled;
}

}  // namespace

Annotations objects_in_rect(const Annotations& annotations, Rect part, bool keeps_counts) {
  const auto& [size, orientation] = annotations.frame;
  Ring corners = corners_of(to_box(part));
  std::ranges::transform(corners, corners.begin(), output_to_input(orientation, size));
  const Box window = bounds(corners);

  Annotations kept{.frame = annotations.frame,
                   .scale = annotations.scale,
                   .masks = annotations.masks,
                   .classes = annotations.classes,
                   .weights = annotations.weights,
                   .caption = annotations.caption,
                   .other_records = annotations.other_records,
                   .native = annotations.native,
                   .warnings = annotations.warnings,
                   .warnings_if_moved = annotations.warnings_if_moved,
                   .unmovable_fields = annotations.unmovable_fields,
                   .mirror_pairs = annotations.mirror_pairs,
                   .legend = annotations.legend};
  const auto index = annotations.index ? annotations.index : std::make_shared<const ObjectIndex>(annotations.objects);
  kept.objects = index->query(annotations.objects, window);
  if (annotations.counts.empty()) return kept;
  kept.counts = keeps_counts ? annotations.counts : Annotations::of_objects({}).counts;
  kept.counts["written"] = std::ssize(kept.objects);
  kept.counts["read"] = kept.counts["written"] + kept.counts["dropped"];
  return kept;
}

Annotations transform(Annotations annotations, const SampledPlan& sampled, const LabelRules& rules) {
  if (sampled.pastes.empty())
    follow_stages(annotations, sampled, 0, sampled.plan.stages.size(), rules);
  else
    annotations = Mixer{rules, [](Annotations same) { return same; }}.mix(std::move(annotations), sampled);
  if (sampled.missed_crops > 0) annotations.counts["crops_missed"] = sampled.missed_crops;
  if (sampled.constant_borders > 0) annotations.counts["constant_borders"] = sampled.constant_borders;
  return annotations;
}

ClassWeights class_weights(const Annotations& annotations, const SampledPlan& sampled) {
  const LabelRules keep_all{.min_visibility = 0, .min_size = 0};
  ClassWeights weights;
  double total = 0;
  for (const Object& object : Mixer{keep_all, classes_as_objects}.mix(annotations, sampled).objects) {
    const double weight = object.opacity * area(std::get<MultiPolygon>(object.region));
    if (object.record == 0) total += weight;
    if (!object.category->name.empty()) weights[object.category->name] += weight;
  }
  for (auto& [name, weight] : weights) weight /= total;
  return weights;
}

}  // namespace augmill
