#include "annotation/mask_areas.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "annotation/class_values.hpp"
#include "annotation/raster.hpp"

namespace augmill {

std::vector<Object> objects_or_areas(const Annotations& annotations) {
  if (!annotations.counts.empty() || annotations.masks.empty()) return annotations.objects;
  const std::size_t named = annotations.mask_names ? annotations.mask_names->size() : 0;
  const Mask mask = class_values(annotations);
  std::vector<Object> areas;
  for_each_component(mask, [&](std::uint64_t value, RleMask rle) {
    const std::string name = value < named ? (*annotations.mask_names)[value] : std::to_string(value);
    areas.push_back({.category = unlisted({.name = name}), .region = std::move(rle), .is_area = true});
  });
  if (mask.channels >= 3) return areas;
  // Among other values, 255 marks what is to be ignored. Alone it is the foreground.
  const auto is_ignored = [](const Object& one) { return one.category->name == "255"; };
  if (!mask.palette.empty() || named >= 2 || !std::ranges::all_of(areas, is_ignored)) std::erase_if(areas, is_ignored);
  return areas;
}

bool looks_like_instances(const Mask& mask) {
  if (mask.channels != 1) return false;
  std::set<std::uint64_t> values;
  std::size_t areas = 0;
  for_each_component(mask, [&](std::uint64_t value, const RleMask& /*rle*/) {
    values.insert(value);
    ++areas;
  });
  const bool counts_up = !values.empty() && (mask.depth == 16 || *values.rbegin() <= values.size() * 3 / 2);
  return values.size() >= 2 && counts_up && areas <= values.size() * 5 / 4;
}

}  // namespace augmill
