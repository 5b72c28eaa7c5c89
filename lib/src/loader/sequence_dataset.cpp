#include "loader/sequence_dataset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "augmill/error.hpp"
#include "loader/in_memory.hpp"
#include "ops/needs.hpp"
#include "pipeline/dataset_plan.hpp"
#include "util/files.hpp"
#include "util/parallel.hpp"

namespace augmill {
namespace {

constexpr std::string_view given_mask_suffix = ".mask";

// The image of sample 7 is the file "7", and its mask is "7.mask".
class SequenceFiles final : public Source {
 public:
  explicit SequenceFiles(std::shared_ptr<const SequenceItems> items) : items_(std::move(items)) {}

  [[nodiscard]] const std::filesystem::path& root() const override { return root_; }
  [[nodiscard]] Kind kind(std::string_view /*name*/) const override { return Kind::none; }
  [[nodiscard]] std::vector<Entry> list(std::string_view /*folder*/, bool /*recursive*/) const override { return {}; }
  [[nodiscard]] std::uint64_t stamp(std::string_view name) const override { return items_->stamp(index_of(name)); }

  [[nodiscard]] std::int64_t size(std::string_view name) const override {
    const auto file = file_named(name);
    return file->path.empty() ? std::ssize(file->bytes) : disk_.size(std::filesystem::absolute(file->path).native());
  }

  void read(std::string_view name, const Allocate& allocate) const override {
    if (const auto file = file_named(name); file->path.empty())
      std::ranges::copy(std::as_bytes(std::span{file->bytes}), allocate(std::ssize(file->bytes)).begin());
    else
      disk_.read(std::filesystem::absolute(file->path).native(), allocate);
  }

  [[nodiscard]] std::string read_part(std::string_view name, std::int64_t offset, std::size_t count) const override {
    const auto file = file_named(name);
    if (!file->path.empty()) return read_file_part(file->path, offset, count);
    const auto first = file->bytes.begin() + std::min(offset, std::ssize(file->bytes));
    return {first, first + std::min(static_cast<std::ptrdiff_t>(count), file->bytes.end() - first)};
  }

 private:
  [[nodiscard]] static std::size_t index_of(std::string_view name) {
    std::size_t index = 0;
    std::from_chars(name.data(), name.data() + name.size(), index);
    return index;
  }

  [[nodiscard]] std::shared_ptr<const GivenFile> file_named(std::string_view name) const {
    const auto sample = items_->get(index_of(name));
    return {sample, name.ends_with(given_mask_suffix) ? &sample->mask : &sample->image};
  }

  std::shared_ptr<const SequenceItems> items_;
  std::filesystem::path root_ = "/";
  FolderSource disk_{root_};
};

Category given_category(const SampleSequence& sequence, int id, std::string name) {
  return {.id = id,
          .name = std::move(name),
          .keypoints = std::vector<std::string>(sequence.keypoints),
          .flip_index = sequence.schema.flip_index};
}

class SequenceReader final : public Reader {
 public:
  SequenceReader(std::shared_ptr<const SequenceItems> items, Categories categories, bool reads_classes)
      : items_(std::move(items)), categories_(std::move(categories)), reads_classes_(reads_classes) {}

  [[nodiscard]] std::shared_ptr<const void> hold(const Sample& sample) const override {
    return items_->get(sample.record);
  }

  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const override try {
    const auto given = items_->get(sample.record);
    const Frame frame = frame_of(image, false);
    const bool has_objects = items_->description().task == Loader::Task::objects;
    Annotations annotations = has_objects ? Annotations::of_objects(frame) : Annotations{.frame = frame};
    for (std::size_t record = 0; const LabelledObject& object : given->objects)
      annotations.add(to_object(object, category_of(object.label), record++, frame.size));
    if (reads_classes_) annotations.classes = categories_of(given->classes);
    return annotations;
  } catch (const UsageError& error) {
    throw InputError{error.diagnostic()};
  }

  [[nodiscard]] std::optional<Diagnostic> refuse_mirror() const override {
    return Diagnostic{.message = "the recipe mirrors images, but it is not known which keypoints swap",
                      .hint = "Give flip_idx, or remove the flips and transposes from the recipe."};
  }

  [[nodiscard]] std::vector<CategoryRef> categories_of(std::span<const int> labels) const {
    std::vector<CategoryRef> classes;
    for (const int label : labels) classes.push_back(category_of(label));
    return classes;
  }

 private:
  [[nodiscard]] CategoryRef category_of(int label) const {
    if (categories_.empty()) return unlisted(given_category(items_->description(), label, std::to_string(label)));
    if (CategoryRef category = categories_.with_id(label)) return category;
    throw InputError{
        fmt::format("the label {} is not the index of one of the {} classes", label, categories_.all().size())};
  }

  std::shared_ptr<const SequenceItems> items_;
  Categories categories_;
  bool reads_classes_;  // Otherwise the samples have them.
};

// A sample that fails has none, and fails again by name in its batch.
std::vector<std::vector<int>> read_given_classes(const SequenceItems& items, int jobs) {
  std::vector<std::vector<int>> classes(items.description().size);
  for_each_index(classes.size(), jobs, [&](std::size_t index, int /*worker*/) {
    try {
      classes[index] = items.get(index)->classes;
    } catch (const InputError&) {
      return;
    }
  });
  return classes;
}

std::vector<std::string> numbers_as_class_names(std::span<const std::vector<int>> classes) {
  constexpr int most_classes = 1 << 20;
  std::vector<std::string> names;
  for (const auto& labels : classes)
    for (const int label : labels)
      while (label < most_classes && std::ssize(names) <= label) names.push_back(std::to_string(names.size()));
  return names;
}

LabelKind label_kind_of(Loader::Task task) {
  switch (task) {
    case Loader::Task::none: break;
    case Loader::Task::one_class:
    case Loader::Task::several_classes: return LabelKind::classes;
    case Loader::Task::objects: return LabelKind::objects;
    case Loader::Task::masks: return LabelKind::masks;
  }
  return LabelKind::none;
}

void check_sequence(const SampleSequence& sequence) {
  if (sequence.size == 0 || sequence.size >= Sample::no_record)
    throw UsageError{fmt::format("the sequence has {} samples, but must have from 1 to 2^32 - 2", sequence.size)};
  if (const auto& flips = sequence.schema.flip_index; !flips.empty() && !is_flip_index(flips, sequence.keypoints))
    throw UsageError{
        fmt::format("flip_idx must list each of the {} keypoints once, and swap them in pairs", sequence.keypoints)};
}

}  // namespace

Dataset open_sequence(const std::shared_ptr<const SequenceItems>& items, const Recipe& recipe, Split split, int jobs) {
  const SampleSequence& sequence = items->description();
  check_sequence(sequence);
  const auto files = std::make_shared<FileTable>(std::make_unique<SequenceFiles>(items));
  Dataset dataset{.files = files, .info = {.kind = label_kind_of(sequence.task), .has_masks = sequence.has_masks}};
  DatasetInfo& info = dataset.info;

  // Soft targets have a column for each class, so mixing must know how many there are.
  std::vector<std::string> names = sequence.schema.classes;
  const bool lists_classes =
      info.kind == LabelKind::classes &&
      (has_dataset_keys(recipe) || (names.empty() && needs_of(recipe.pipeline.get()).reads_labels()));
  const auto classes = lists_classes ? read_given_classes(*items, jobs) : std::vector<std::vector<int>>{};
  if (names.empty()) names = numbers_as_class_names(classes);
  if (info.kind == LabelKind::masks)
    info.legend = std::make_shared<const MaskLegend>(legend_of_names(names));
  else
    for (int id = 0; id < std::ssize(names); ++id) info.categories.add(given_category(sequence, id, names[id]));
  info.lists_categories = !names.empty();
  auto reader = std::make_unique<SequenceReader>(items, info.categories, !lists_classes);

  dataset.samples.resize(sequence.size);
  for (std::uint32_t index = 0; Sample & sample : dataset.samples) {
    sample.record = index++;
    sample.name = std::to_string(sample.record);
    sample.image = files->expect(sample.name);
    sample.split = recipe.split ? Split::train : split;
    if (sequence.has_masks)
      sample.label_files.push_back({"masks", files->expect(sample.name + std::string{given_mask_suffix})});
    try {
      if (lists_classes) sample.classes = reader->categories_of(classes[sample.record]);
    } catch (const InputError& error) {
      throw UsageError{error.about(items->describe(sample.record))};
    }
  }
  dataset.reader = std::move(reader);
  return dataset;
}

}  // namespace augmill
