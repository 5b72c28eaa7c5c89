#include "annotation/mirror.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "annotation/keypoint_symmetry.hpp"
#include "augmill/error.hpp"

namespace augmill {

namespace {

bool swap_class(CategoryRef& category, const MirrorPairs* pairs) {
  if (pairs == nullptr) return false;
  const auto other = pairs->categories.find(category->name);
  if (other != pairs->categories.end()) category = other->second;
  return other != pairs->categories.end();
}

void swap_keypoints(Object& object) {
  const auto present = [](const Keypoint& keypoint) { return keypoint.visibility != 0; };
  if (object.keypoints.size() < 2 || std::ranges::none_of(object.keypoints, present)) return;
  const Category& category = *object.category;
  if (category.flip_index.size() != object.keypoints.size())
    throw InputError{Diagnostic{
        .message = fmt::format(
            "the keypoints of \"{}\" cannot be mirrored, because it is not known which are left and which are right",
            category.name),
        .hint = "Give a flip_idx. To swap no keypoints, give [0, 1, 2, ...]."}};
  std::vector<Keypoint> swapped;
  swapped.reserve(category.flip_index.size());
  for (const int slot : category.flip_index) swapped.push_back(object.keypoints[slot]);
  object.keypoints = std::move(swapped);
}

}  // namespace

void mirror_object(Object& object, const Annotations& annotations) {
  swap_keypoints(object);
  const MirrorPairs* pairs = annotations.mirror_pairs.get();
  // A format without keypoints has a class for each point, whose mirror image is surely of another class.
  const bool is_point = std::holds_alternative<Polylines>(object.region);
  if (!swap_class(object.category, pairs) && is_point && pairs != nullptr && pairs->are_inferred &&
      names_a_side(object.category->name))
    throw InputError{
        Diagnostic{.message = fmt::format("\"{}\" cannot be mirrored, because there is no class for the other side",
                                          object.category->name),
                   .hint = "List the classes that swap in labels.mirror_pairs, or set it to [] if none do."}};
}

void mirror_classes(Annotations& annotations) {
  for (CategoryRef& category : annotations.classes) swap_class(category, annotations.mirror_pairs.get());
}

void require_mask_values(const MirrorPairs& pairs) {
  if (const auto& unknown = pairs.unknown_in_masks; !unknown.empty())
    throw InputError{Diagnostic{
        .message = fmt::format(R"(the masks cannot be mirrored, because the values of "{}" and "{}" are not known)",
                               unknown[0], unknown[1]),
        .hint = "List the classes of the masks in masks/classes.txt, or set labels.mirror_pairs to []."}};
}

void mirror_values(Mask& mask, const MirrorPairs& pairs) {
  require_mask_values(pairs);
  if (!pairs.mask_values.empty()) replace_values(mask, pairs.mask_values);
}

}  // namespace augmill
