// The arguments of a Compose that are not its transforms.

#include <fmt/core.h>

#include <algorithm>

#include "recipe/albumentations/transform.hpp"

namespace augmill::albumentations {
namespace {

void read_box_rules(Transform boxes) {
  // These describe arrays in memory. augmill reads files, and always clips.
  boxes.ignore({"format", "coord_format", "label_fields", "bbox_type", "clip", "clip_bboxes_on_input",
                "filter_invalid_bboxes", "check_each_transform"});
  boxes.context().has_boxes = true;
  Json& labels = boxes.context().settings["labels"];
  labels["min_visibility"] = tidy(boxes.number("min_visibility", 0));
  const double width = std::max(1.0, boxes.number("min_width", 0)),
               height = std::max(1.0, boxes.number("min_height", 0));
  if (std::min(width, height) > 1) labels["min_size"] = tidy(std::min(width, height));
  if (width != height)
    boxes.omit(
        "min_width and min_height differ, but labels.min_size is for both, so the larger has no equivalent in augmill");
  if (const double area = boxes.number("min_area", 0); area > 1) labels["min_area"] = tidy(area);
  if (boxes.has("max_accept_ratio")) boxes.omit("max_accept_ratio has no equivalent in augmill");
  if (!boxes.flag("clip_after_transform", true)) boxes.omit("clip_after_transform is off, but augmill always clips");
  boxes.report_unread_keys();
}

// Whether there is anything inside all the objects and lists.
bool holds_a_value(const Json& value) {
  return value.is_structured() ? std::ranges::any_of(value, holds_a_value) : !value.is_null();
}

void read_keypoint_rules(Transform keypoints) {
  keypoints.ignore(
      {"format", "coord_format", "label_fields", "angle_in_degrees", "check_each_transform", "remove_invisible"});
  if (holds_a_value(keypoints.value("label_mapping")))
    keypoints.omit(
        "label_mapping has no equivalent in augmill, where a mirror swaps keypoints by the dataset's flip_idx or by "
        "their names");
  keypoints.report_unread_keys();
}

}  // namespace

void read_compose_settings(Transform& t) {
  // Labels are always bound to their object.
  t.ignore({"is_check_shapes", "save_key", "strict", "telemetry", "save_applied_params", "instance_binding"});
  if (t.has("seed")) t.context().settings["seed"] = t.value("seed");
  if (t.has("bbox_params")) read_box_rules(t.section("bbox_params"));
  if (t.has("keypoint_params")) read_keypoint_rules(t.section("keypoint_params"));
  if (holds_a_value(t.value("additional_targets")))
    t.omit("additional_targets has no equivalent in a recipe; give such images to a run with --pair");
  for (const char* key : {"semantic_mask_label_mappings", "frame_binding"})
    if (holds_a_value(t.value(key))) t.omit(fmt::format("{} has no equivalent in a recipe", key));
}

}  // namespace augmill::albumentations
