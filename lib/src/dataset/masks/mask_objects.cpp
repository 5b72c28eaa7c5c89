#include "dataset/masks/mask_objects.hpp"
#include "dataset/masks/legend.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "annotation/class_values.hpp"
#include "annotation/raster.hpp"
#include "augmill/error.hpp"
#include "dataset/masks/mask_file.hpp"

namespace augmill {

void expect_mask_objects(Dataset& dataset) {
  DatasetInfo& info = dataset.info;
  info.kind = LabelKind::objects;
  info.lists_categories = false;
  info.categories = {};
  for (std::int64_t value = 1; value < std::ssize(info.mask_names); ++value)
    info.categories.add({.id = value, .name = info.mask_names[value]});
  if (!info.mask_names.empty() && !is_background(info.mask_names.front()))
    dataset.warnings.push_back(
        fmt::format("\"{}\" has the value 0 in the masks, so it is taken for the background, and makes no objects",
                    info.mask_names.front()));
  const auto has_instances = [](const Sample& sample) {
    return std::ranges::any_of(sample.sidecars,
                               [](const Sidecar& one) { return one.is_mask() && !one.is_class_mask(); });
  };
  if (std::ranges::any_of(dataset.samples, has_instances))
    dataset.warnings.emplace_back(
        "objects are made from SegmentationClass and not from SegmentationObject, so those of one class that touch "
        "become one");
}

Annotations read_mask_objects(const Sample& sample, const EncodedImage& image, const DatasetInfo& info,
                              const Input& input) {
  constexpr std::size_t most_objects = 100'000;
  if (sample.sidecars.empty() || !sample.sidecars.front().is_class_mask())
    throw InputError{"has no mask of classes, from which to make objects"};
  Annotations decoded = with_legend(info);
  MaskFile{sample.sidecars.front(), image, input.labels_in_stored_frame}.decode_into(decoded);
  const MaskLayer& layer = decoded.masks.front();
  const Mask mask = class_values(decoded);

  Annotations annotations = Annotations::of_objects(layer.frame);
  for_each_component(mask, [&](std::uint64_t value, RleMask rle) {
    const bool is_named = value < info.mask_names.size();
    const std::string name = is_named            ? info.mask_names[value]
                             : mask.channels < 3 ? std::to_string(value)
                                                 : fmt::format("#{:06x}", value);
    if (annotations.objects.size() == most_objects)
      throw InputError{
          fmt::format("{}: has more than {} separate areas, too many for objects", layer.name, most_objects)};
    if (value == 255 && !is_named && mask.channels < 3 && (!mask.palette.empty() || info.mask_names.size() >= 2)) {
      annotations.lose("ignored_area");
      return;
    }
    if (!is_named && !info.mask_names.empty())
      annotations.warn(
          mask.channels >= 3
              ? std::string{"a mask has a colour that its legend does not give to one class"}
              : fmt::format("a mask has a value past the last of its legend, which gives \"{}\" the value 0",
                            info.mask_names.front()));
    annotations.add({.category = unlisted({.id = value, .name = name}),
                     .region = std::move(rle),
                     .record = annotations.objects.size()});
  });
  return annotations;
}

}  // namespace augmill
