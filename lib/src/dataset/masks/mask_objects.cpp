#include "dataset/masks/mask_objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "annotation/raster.hpp"
#include "augmill/error.hpp"
#include "dataset/masks/mask_file.hpp"

namespace augmill {
namespace {

using PlacedAreas = std::vector<std::pair<std::uint64_t, RleMask>>;

// Takes the pixels of each numbered object out of `places`, and returns the objects with the places of their classes.
PlacedAreas take_instances(Mask& places, const Mask& instances) {
  const std::uint64_t void_number = instances.channels >= 3 ? 0xe0e0c0 : instances.palette.empty() ? 0 : void_value;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<Rect>> stretches;  // By number and place.
  for (int x = 0; x < places.size.width; ++x)
    for (int y = 0; y < places.size.height; ++y) {
      const std::size_t pixel = static_cast<std::size_t>(y) * places.size.width + x;
      const std::uint64_t place = value_at(places, pixel), number = place == 0 ? 0 : value_at(instances, pixel);
      if (number == 0 || number == void_number) continue;
      std::vector<Rect>& own = stretches[{number, place}];
      if (own.empty() || own.back().x != x || own.back().bottom() != y) own.push_back({x, y, 1, 0});
      ++own.back().height;
      set_value(places, pixel, 0);
    }
  PlacedAreas objects;
  for (const auto& [key, own] : stretches) objects.emplace_back(key.second, rle_of(places.size, own));
  return objects;
}

}  // namespace

Categories categories_of(const MaskLegend& legend, bool with_background) {
  std::map<int, std::string> names = legend.names();
  for (const auto& [value, one] : legend.classes)
    if (const auto named = names.find(one.id);
        !with_background && one.role != PixelRole::object && named != names.end() && named->second == one.name)
      names.erase(named);
  Categories categories;
  for (const auto& [id, name] : names) categories.add({.id = id, .name = name});
  return categories;
}

void expect_mask_objects(DatasetInfo& info) {
  info.kind = LabelKind::objects;
  info.lists_categories = false;
  info.categories = categories_of(*info.legend, false);
}

Annotations read_mask_objects(const Sample& sample, const EncodedImage& image, std::shared_ptr<const MaskLegend> legend,
                              const Input& input) {
  constexpr std::size_t most_objects = 100'000;
  const std::vector<LabelFile>& files = sample.label_files;
  if (files.empty() || !files.front().is_mask())
    return Annotations::of_objects(frame_of(image, input.labels_in_stored_frame));
  if (!files.front().is_class_mask())
    throw InputError{Diagnostic{.file = files.front().file.name(),
                                .message = "the mask numbers the objects of an image that has no class mask",
                                .hint = "Add the image's class mask to SegmentationClass."}};
  const MaskDecoding decoding{.legend = std::move(legend), .checks_values = true};
  const auto decode = [&](const LabelFile& file) {
    return MaskFile{file, image, input.labels_in_stored_frame}.decode(decoding);
  };
  const MaskLayer layer = decode(files.front());
  ClassMask pixels = classify_pixels(*layer.mask, *decoding.legend);

  Annotations annotations = Annotations::of_objects(layer.frame);
  if (pixels.has_void) annotations.lose("ignored_area");
  std::vector<CategoryRef> categories;
  categories.reserve(pixels.classes.size());
  const bool has_instances = layer.numbers_objects && !decoding.legend->has_names();
  for (const MaskClass& one : pixels.classes)
    categories.push_back(has_instances ? unlisted({.id = 1, .name = "object"})
                                       : unlisted({.id = one.id, .name = one.name}));
  const auto add = [&](std::uint64_t place, RleMask area) {
    if (annotations.objects.size() == most_objects)
      throw InputError{Diagnostic{
          .file = layer.name,
          .message = fmt::format("the mask has more than {} separate areas, which is too many to convert to objects",
                                 most_objects)}};
    annotations.add(
        {.category = categories[place - 1], .region = std::move(area), .record = annotations.objects.size()});
  };

  const auto numbered =
      std::ranges::find_if(files, [](const LabelFile& file) { return file.is_mask() && !file.is_class_mask(); });
  if (numbered != files.end()) {
    const MaskLayer instances = decode(*numbered);
    if (hash_of(instances.frame, 0) != hash_of(layer.frame, 0))
      throw InputError{
          Diagnostic{.file = instances.name,
                     .other = layer.name,
                     .message = fmt::format("the mask is stored in a different orientation from {}", layer.name),
                     .hint = "Save both masks upright."}};
    for (auto& [place, area] : take_instances(pixels.places, *instances.mask)) add(place, std::move(area));
  }
  if (has_instances)
    for (auto& [place, area] : take_instances(pixels.places, *layer.mask)) add(place, std::move(area));
  for_each_component(pixels.places, add);
  return annotations;
}

}  // namespace augmill
