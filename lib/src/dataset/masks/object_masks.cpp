#include "dataset/masks/object_masks.hpp"

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "annotation/raster.hpp"
#include "dataset/masks/mask_file.hpp"
#include "util/paths.hpp"

namespace augmill {
namespace {

using ObjectMasks = std::vector<std::pair<File, CategoryRef>>;

// Runs go down the columns, and the first is of pixels outside the object.
RleMask runs_of(const Mask& mask) {
  RleMask rle{.size = mask.size, .runs = {0}};
  for (int x = 0; x < mask.size.width; ++x)
    for (int y = 0; y < mask.size.height; ++y) {
      const bool is_set = mask.samples[static_cast<std::size_t>(y) * mask.size.width + x] != 0;
      if (is_set != (rle.runs.size() % 2 == 0)) rle.runs.push_back(0);
      ++rle.runs.back();
    }
  return rle;
}

class ObjectMaskReader final : public Reader {
 public:
  ObjectMaskReader(std::vector<ObjectMasks> masks, bool is_per_class, bool stored_frame)
      : masks_(std::move(masks)), is_per_class_(is_per_class), stored_frame_(stored_frame) {}

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    Annotations annotations = Annotations::of_objects(frame_of(image, stored_frame_));
    if (sample.record == Sample::no_record) return annotations;
    for (const auto& entry : masks_[sample.record]) {
      const MaskFile file{{"masks", entry.first}, image, stored_frame_};
      const MaskLayer layer = file.decode_objects();
      annotations.frame = layer.frame;
      annotations.hash = file.hash(annotations.hash);
      const auto add = [&](std::uint64_t /*value*/, RleMask area) {
        annotations.add({.category = entry.second, .region = std::move(area), .record = annotations.objects.size()});
      };
      if (is_per_class_)
        for_each_component(*layer.mask, add);
      else
        add(1, runs_of(*layer.mask));
    }
    return annotations;
  }

 private:
  std::vector<ObjectMasks> masks_;  // By Sample::record.
  bool is_per_class_, stored_frame_;
};

}  // namespace

void open_object_masks(Reading& reading, const Pairing& masks) {
  const Pattern& pattern = masks.layout.files;
  const bool has_classes = pattern.has(PathField::category) && !masks.layout.images.has(PathField::category);
  const bool is_per_class = has_classes && !pattern.has_wildcard_in_name();
  DatasetInfo& info = reading.dataset.info;
  info = {.format = is_per_class ? masks_format.name : coco_format.name,
          .kind = LabelKind::objects,
          .lists_categories = true,
          .keeps_layout = false};

  std::map<FileId, ObjectMasks> by_image;
  for (const auto& [image, file] : masks.pairs) {
    std::string_view name = "object";
    const auto id = masks.layout.images.match(image.name()).value_or(Fields{})[PathField::id];
    if (has_classes)
      pattern.match(file.name(), [&](const Fields& fields) {
        name = fields[PathField::category].value_or(name);
        return !id || !fields[PathField::id] || fields[PathField::id]->size() == id->size();
      });
    by_image[image.id()].emplace_back(file, info.categories.intern(name));
  }
  std::vector<ObjectMasks> records;
  for (Sample& sample : reading.dataset.samples) {
    sample.classes.clear();
    const auto found = by_image.find(sample.image.id());
    if (found == by_image.end()) continue;
    sample.record = records.size();
    records.push_back(std::move(found->second));
  }
  reading.dataset.reader =
      std::make_unique<ObjectMaskReader>(std::move(records), is_per_class, reading.input.labels_in_stored_frame);
  reading.dataset.notices.push_back(std::string{is_per_class ? "labels: a mask for each class, such as "
                                                             : "labels: a mask for each object, such as "} +
                                    masks.pairs.front().file.name());
}

}  // namespace augmill
