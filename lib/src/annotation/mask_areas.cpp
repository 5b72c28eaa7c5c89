#include "annotation/mask_areas.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "annotation/mask_legend.hpp"
#include "annotation/raster.hpp"
#include "augmill/error.hpp"

namespace augmill {

std::vector<Object> objects_or_areas(const Annotations& annotations) {
  if (!annotations.counts.empty() || annotations.masks.empty()) return annotations.objects;
  const Mask& mask = *annotations.masks.front().mask;
  // A caller's own mask has no legend. Among other values its 255 is void, and alone it is the foreground.
  MaskLegend own;
  if (!annotations.legend)
    if (const std::set<MaskValue> values = values_in(mask); values.upper_bound(0) != values.find(void_value))
      own = legend_of_names({});
  const ClassMask pixels = classify_pixels(mask, annotations.legend ? *annotations.legend : own);
  std::vector<Object> areas;
  for_each_component(pixels.places, [&](std::uint64_t place, RleMask rle) {
    areas.push_back(
        {.category = unlisted({.name = pixels.classes[place - 1].name}), .region = std::move(rle), .is_area = true});
  });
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

MaskValue fill_value(const MaskLayer& layer, const LabelRules& rules) {
  if (rules.mask_fill) return *rules.mask_fill;
  return numbers_objects(layer, rules) && layer.mask->palette.empty() ? 0 : layer.fill;
}

bool numbers_objects(const MaskLayer& layer, const LabelRules& rules) {
  return layer.numbers_objects || (rules.instance_masks && layer.name.find("SegmentationClass") == std::string::npos);
}

bool may_number_objects(const MaskLayer& layer, const Annotations& annotations, const LabelRules& rules) {
  return !(annotations.legend && annotations.legend->has_names()) && !numbers_objects(layer, rules) &&
         looks_like_instances(*layer.mask);
}

bool forbids_repeats(const Annotations& annotations, const LabelRules& rules) {
  const auto is_doubtful = [&](const MaskLayer& layer) { return may_number_objects(layer, annotations, rules); };
  return !annotations.objects.empty() || std::ranges::any_of(annotations.masks, is_doubtful);
}

UnusedNumbers::UnusedNumbers(const Mask& mask, MaskValue fill)
    : fill_(static_cast<int>(fill)), void_(mask.palette.empty() ? 0 : 255) {
  for (std::int64_t pixel = 0; pixel < mask.size.area(); ++pixel)
    if (pixel == 0 || value_at(mask, pixel) != value_at(mask, pixel - 1))
      used_.insert(static_cast<int>(value_at(mask, pixel)));
}

int UnusedNumbers::next() {
  ++last_;
  while (used_.contains(last_) || !is_object(last_)) ++last_;
  return last_;
}

void renumber_repeats(Mask& mask, const TransformChain& chain, MaskValue fill) {
  if (mask.channels != 1)
    throw InputError{"the mask is in colour, so objects that are repeated in the border cannot be given new numbers"};
  const PixelMap once = pixel_map(chain, Borders::fill);
  const auto for_each_pixel = [&](const RleMask& area, const auto& visit) {
    for_each_stretch(area, [&](Rect stretch) {
      for (std::size_t y = stretch.y; y < std::size_t{1} * stretch.bottom(); ++y)
        visit(y * mask.size.width + stretch.x);
    });
  };
  UnusedNumbers unused{mask, fill};
  for_each_component(Mask{mask}, [&](std::uint64_t value, const RleMask& area) {
    bool is_repeat = unused.is_object(static_cast<int>(value));
    if (is_repeat) for_each_pixel(area, [&](std::size_t pixel) { is_repeat &= once.sources[pixel] == PixelMap::fill; });
    if (!is_repeat) return;
    const int number = unused.next();
    for_each_pixel(area, [&](std::size_t pixel) { set_value(mask, pixel, number); });
  });
}

}  // namespace augmill
