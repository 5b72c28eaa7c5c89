#include "annotation/mirror.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "annotation/raster.hpp"
#include "augmill/error.hpp"
#include "util/unicode.hpp"

namespace augmill {

namespace {

bool swap_class(CategoryRef& category, const MirrorPairs* pairs) {
  if (pairs == nullptr) return false;
  const auto other = pairs->categories.find(category->name);
  if (other != pairs->categories.end()) category = other->second;
  return other != pairs->categories.end();
}

void swap_keypoints(Object& object, Annotations& annotations) {
  const auto present = [](const Keypoint& keypoint) { return keypoint.visibility != 0; };
  if (object.keypoints.size() < 2 || std::ranges::none_of(object.keypoints, present)) return;
  const Category& category = *object.category;
  if (category.flip_index.size() != object.keypoints.size())
    throw InputError{fmt::format("the keypoints of \"{}\" cannot be mirrored: nothing says which are left and right",
                                 category.name)};
  if (category.flip_is_inferred && std::ranges::is_sorted(category.flip_index))
    annotations.warn(
        fmt::format("the keypoints of \"{}\" are mirrored, but none swap, as their names show no left and right; give "
                    "the category a flip_idx",
                    category.name));
  std::vector<Keypoint> swapped;
  swapped.reserve(category.flip_index.size());
  for (const int slot : category.flip_index) swapped.push_back(object.keypoints[slot]);
  object.keypoints = std::move(swapped);
}

// A format without keypoints has a class for each.
bool is_sided_point(const Object& object) {
  if (!std::holds_alternative<Polylines>(object.region)) return false;
  const std::string name = lowered(object.category->name);
  return name.find("left") != std::string::npos || name.find("right") != std::string::npos;
}

}  // namespace

void mirror_object(Object& object, Annotations& annotations) {
  swap_keypoints(object, annotations);
  if (!swap_class(object.category, annotations.mirror_pairs.get()) && is_sided_point(object))
    annotations.warn(
        "points or lines named left or right are mirrored, and keep their names; labels.mirror_pairs swaps them");
}

void mirror_classes(Annotations& annotations) {
  for (CategoryRef& category : annotations.classes) swap_class(category, annotations.mirror_pairs.get());
}

void mirror_values(Mask& mask, const MirrorPairs& pairs) {
  if (pairs.mask_values.empty()) return;
  if (mask.channels != 1) throw InputError{"has colours, so labels.mirror_pairs cannot swap its classes"};
  for (std::int64_t pixel = 0; pixel < mask.size.area(); ++pixel)
    if (const auto other = pairs.mask_values.find(static_cast<int>(value_at(mask, pixel)));
        other != pairs.mask_values.end())
      set_value(mask, pixel, other->second);
}

}  // namespace augmill
