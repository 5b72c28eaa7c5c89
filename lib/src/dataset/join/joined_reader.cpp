// Reads a sample of a joined dataset with the reader of its part.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/coco/catalogue.hpp"
#include "dataset/formats.hpp"
#include "dataset/join/part.hpp"
#include "dataset/masks/mask_objects.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

// For painting objects into masks, void is an object with LabelMe's name for it.
std::shared_ptr<const MaskLegend> with_void_as_class(MaskLegend legend) {
  for (auto& [value, one] : legend.classes)
    if (one.role == PixelRole::ignored) one = {.name = "__ignore__", .id = one.id};
  return std::make_shared<const MaskLegend>(std::move(legend));
}

class JoinedReader final : public Reader {
 public:
  JoinedReader(Dataset& joined, const OpenOptions& options, bool keeps_native_records)
      : parts_(joined.parts),
        options_(options),
        paints_masks_(options.to == masks_format.name && !joined.info.has_masks),
        has_objects_(joined.info.kind == LabelKind::objects),
        keeps_native_records_(keeps_native_records),
        listed_(parts_.size()) {
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      const DatasetPart& part = *parts_[index];
      const DatasetInfo& info = part.dataset.info;
      legends_.push_back(paints_masks_ ? with_void_as_class(*info.legend) : info.legend);
      if (joined.info.kind == LabelKind::masks) continue;
      const Categories own = part.gives_mask_objects ? categories_of(*info.legend, false) : info.categories;
      std::map<std::tuple<std::optional<std::int64_t>, double, std::string>, CategoryRef> ordered;
      for (const CategoryRef& one : own.all()) ordered[{one->id, order_by_number(one->name, info), one->name}] = one;
      for (std::int64_t rank = 0; const auto& [key, one] : ordered)
        listed_[index][{one->id, one->name}] = joined.info.categories.add(joined_category(index, *one, rank++));
    }
    for (Sample& sample : joined.samples)
      for (CategoryRef& category : sample.classes) category = find_category(sample.part, *category);
  }

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override {
    const DatasetPart& part = *parts_[sample.part];
    try {
      Annotations annotations = read_own(sample, image);
      const bool has_records = find_format(part.dataset.info.format)->has_records;
      if (!keeps_native_records_) annotations.native.reset();
      for (Object& object : annotations.objects) {
        if (!keeps_native_records_) object.native.reset();
        if (keeps_native_records_ && has_records) object.has_attributes = false;  // The joined records keep them.
        if (!object.parent) object.category = find_category(sample.part, *object.category);
      }
      for (UnmovableField& field : annotations.unmovable_fields) field.file = part.joined_name(field.file);
      annotations.hash = hash_of(fmt::format("{} {} {}", keeps_native_records_, part.input.voc_zero_based,
                                             part.gives_mask_objects ? mask_bytes_hash(sample, image) : 0),
                                 annotations.hash);
      for (const CategoryRef& category : sample.classes) annotations.hash = hash_of(*category, annotations.hash);
      return annotations;
    } catch (const InputError& error) {
      throw InputError{part.located(error.diagnostic())};
    }
  }

  [[nodiscard]] std::optional<std::size_t> count_records(const Sample& sample) const override {
    return keeps_native_records_ && counts_all_records_
               ? parts_[sample.part]->dataset.reader->count_records(original(sample))
               : std::nullopt;
  }

  [[nodiscard]] std::vector<UnmovableField> unmovable_fields(std::span<const Sample> /*samples*/) const override {
    std::vector<UnmovableField> fields;
    for (const auto& part : parts_)
      for (const UnmovableField& field : part->dataset.reader->unmovable_fields(part->dataset.samples))
        fields.push_back({field.name, part->joined_name(field.file), field.line});
    return fields;
  }

 private:
  using Key = std::pair<std::optional<std::int64_t>, std::string>;

  [[nodiscard]] const Sample& original(const Sample& sample) const {
    return parts_[sample.part]->dataset.samples[sample.index_in_part];
  }

  [[nodiscard]] Annotations read_own(const Sample& sample, const EncodedImage& image) const {
    const DatasetPart& part = *parts_[sample.part];
    if (part.gives_mask_objects) return read_mask_objects(original(sample), image, legends_[sample.part], part.input);
    if (has_objects_ && part.dataset.info.kind == LabelKind::none)
      return Annotations::of_objects(frame_of(image, false));
    return part.dataset.reader->read(original(sample), image);
  }

  // The joined sample may not have the masks that its objects are made of, so a re-run must see them change here.
  [[nodiscard]] std::uint64_t mask_bytes_hash(const Sample& sample, const EncodedImage& image) const {
    std::uint64_t hash = 0;
    for (const LabelFile& file : original(sample).label_files)
      if (file.is_mask()) hash = MaskFile{file, image, parts_[sample.part]->input.labels_in_stored_frame}.hash(hash);
    return hash;
  }

  // Its id orders it by its part, and then by `rank`.
  [[nodiscard]] Category joined_category(std::size_t part, Category category, std::int64_t rank) const {
    category.id = (static_cast<std::int64_t>(part) << category_rank_bits) + rank;
    category.name = parts_[part]->renamed(category.name, options_);
    if (!keeps_native_records_) category.native.reset();
    if (auto* coco = std::any_cast<CocoCategory>(&category.native)) coco->id = {};
    return category;
  }

  [[nodiscard]] CategoryRef find_category(std::size_t part, const Category& own) const {
    if (const auto found = listed_[part].find({own.id, own.name}); found != listed_[part].end()) return found->second;
    if (options_.requires_class_names && lacks_class_names(*parts_[part]) &&
        !options_.rename.contains(parts_[part]->rename_key(own.name)))
      throw InputError{
          Diagnostic{.kind = DiagnosticKind::unnamed_class,
                     .message = fmt::format("the class {} has no name, and inputs are joined by class name", own.name),
                     .hint = fmt::format(R"(Add "{}" to classes.rename.)", parts_[part]->rename_key(own.name))}};
    constexpr std::int64_t most_ids = std::int64_t{1} << 32;
    return unlisted(joined_category(part, own, most_ids + std::clamp<std::int64_t>(own.id.value_or(0), 0, most_ids)));
  }

  std::vector<std::shared_ptr<const DatasetPart>> parts_;
  OpenOptions options_;
  bool paints_masks_, has_objects_, keeps_native_records_;
  bool counts_all_records_ = std::ranges::all_of(parts_, [](const auto& part) {
    return part->dataset.reader->count_records(part->dataset.samples.front()).has_value();
  });
  std::vector<std::map<Key, CategoryRef>> listed_;  // By part.
  std::vector<std::shared_ptr<const MaskLegend>> legends_;
};

}  // namespace

std::uint64_t hash_of(const Category& category, std::uint64_t seed) {
  return hash_of(fmt::format("{} {} {} {}", category.id.value_or(-1), category.name, category.keypoints.size(),
                             fmt::join(category.flip_index, " ")),
                 seed);
}

double order_by_number(std::string_view name, const DatasetInfo& info) {
  const bool has_class_folders = info.format == folders_format.name && info.keeps_layout;  // Not a list of images.
  return has_class_folders ? 0 : parse_number(name).value_or(2 * largest_number);
}

void add_joined_reader(Dataset& joined, const OpenOptions& options, bool keeps_native_records) {
  joined.reader = std::make_unique<JoinedReader>(joined, options, keeps_native_records);
}

}  // namespace augmill
