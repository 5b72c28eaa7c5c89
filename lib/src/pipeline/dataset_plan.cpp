#include "pipeline/dataset_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "annotation/mirror.hpp"
#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "dataset/masks/legend.hpp"
#include "dataset/masks/mask_objects.hpp"
#include "dataset/names.hpp"
#include "ops/operator.hpp"
#include "pipeline/list_outputs.hpp"
#include "pipeline/named_classes.hpp"
#include "pipeline/output_maker.hpp"
#include "pipeline/output_warnings.hpp"
#include "pipeline/shards.hpp"
#include "pipeline/shared_sample.hpp"
#include "pipeline/split.hpp"
#include "pipeline/standard_layout.hpp"
#include "util/hash.hpp"
#include "util/parallel.hpp"

namespace augmill {
namespace {

void require_classes(const Recipe& recipe, const DatasetInfo& info) {
  if ((!recipe.classes && !recipe.balance) || info.kind == LabelKind::objects || info.kind == LabelKind::classes)
    return;
  throw UsageError{fmt::format("the recipe has {}, which needs classes of objects or of whole images, but INPUT has {}",
                               recipe.classes ? "classes" : "balance",
                               info.kind == LabelKind::masks ? "only masks" : "no labels")};
}

// An image that is copied takes along what it has, under the extension that it has.
void keep_own_sidecars(Sample& sample) {
  std::erase_if(sample.sidecars,
                [](const Sidecar& sidecar) { return sidecar.file.empty() || !is_there(sidecar.file); });
  for (Sidecar& sidecar : sample.sidecars) sidecar.output_extension = extension_of(sidecar.file);
}

}  // namespace

DatasetPlan::DatasetPlan(const Recipe& recipe, const Input& input, Dataset dataset, const PlanOptions& options)
    : recipe_(recipe),
      input_(input),
      dataset_(std::move(dataset)),
      needs_(needs_of(recipe.pipeline.get())),
      shard_(options.shard),
      max_pixels_(options.max_pixels) {
  choose_format(options.to);
  leave_out_uncopied();
  require_classes(recipe, dataset_.info);
  check_needs();
  if (!dataset_.info.mask_names.empty())
    mask_names_ = std::make_shared<const std::vector<std::string>>(dataset_.info.mask_names);
  if (recipe.split) prepare_split();

  // An index of records needs to know how many each image has; a table of classes, which of them are in use.
  const DatasetInfo& info = dataset_.info;
  const bool numbers_classes = format_ != nullptr || (options.in_memory && !info.format.starts_with("yolo"));
  const bool must_count = !options.in_memory && format_ != nullptr && format_->merge != nullptr &&
                          !dataset_.reader->count_records(samples().front());
  const bool must_find_classes =
      numbers_classes && info.kind == LabelKind::objects &&
      (!info.lists_categories || std::ranges::any_of(info.categories.all(), &Category::is_heading));
  const bool names_classes = !needs_.class_names.empty() || !recipe.labels.mirror_pairs.empty();
  const bool steps_must_look =
      !needs_.pasted.empty() || (names_classes && info.kind == LabelKind::objects && !info.lists_categories);
  if (makes_objects_of_masks_ || !recipe.labels.mirror_pairs.empty() ||
      (info.kind == LabelKind::masks && (names_classes || options.in_memory)))
    confirm_legend(dataset_);
  else if (format_ != nullptr && info.has_masks && !info.legend_warning.empty())
    dataset_.warnings.push_back(info.legend_warning);
  Survey found;
  if (has_dataset_keys(recipe) || must_count || must_find_classes || steps_must_look)
    found = survey(*this, options.jobs, options.max_pixels, options.stop);

  if (numbers_classes || recipe.classes) map_classes(found, options);
  if (!options.to.empty() || options.in_memory || needs_.reads_labels() || names_classes) use_mask_colors();
  if (class_map_) found.categories.clear();  // They are those of INPUT.
  check_class_names(needs_, info, found.categories);
  mirror_pairs_ = find_mirror_pairs(recipe.labels, dataset_, found.categories);
  if (recipe.split)
    std::ranges::move(split_samples(dataset_.samples, found.samples, *recipe.split, recipe.seed),
                      std::back_inserter(dataset_.warnings));
  if (options.in_memory)
    writer_ = std::make_unique<Writer>();
  else
    make_writer(options);
  make_room_for_pairs();
  outputs_ = list_outputs(*this, found.samples);
  count_inputs(found.samples, options.shard);
  std::erase_if(outputs_, [](const OutputRange& range) { return range.size() == 0; });
  for (std::size_t index = 0; index < found.samples.size(); ++index)
    if (!found.samples[index].error.empty()) errors_[samples()[index].name] = found.samples[index].error;

  if (needs_.reads_labels()) cache_ = std::make_unique<SampleCache>(*this, options.cache_bytes);
  if (needs_.mixes()) partners_.emplace(*this, found.samples, *cache_);
  if (options.in_memory) return;
  if (mirror_pairs_ && info.kind == LabelKind::classes) find_mirrored_outputs(options.jobs);
  choose_carried_files();
  std::ranges::move(output_warnings(*this, format_), std::back_inserter(dataset_.warnings));
}

void DatasetPlan::check_needs() {
  const DatasetInfo& info = dataset_.info;
  if (needs_.mixes() && !info.pairs.empty())
    throw UsageError{fmt::format("the recipe: {}: mixes images, which their pairs in {} cannot follow",
                                 needs_.mixing_step, info.pairs.front().name)};
  if (needs_.mixes() && info.kind == LabelKind::none && recipe_.version == 1 && input_.format.empty() &&
      input_.labels == LabelFormat::automatic)
    dataset_.warnings.emplace_back(
        "images are mixed, but no labels were read\n  give --labels auto if they have any, class folders too, or "
        "--labels none");
  if (!needs_.keeping_step.empty() && info.kind != LabelKind::objects && info.kind != LabelKind::masks)
    dataset_.warnings.push_back(
        fmt::format("{}: keep_objects does nothing, as no objects or masks were read", needs_.keeping_step));
}

// A run that only moves masks does not ask what their colours mean.
void DatasetPlan::use_mask_colors() {
  const MaskColors& colors = dataset_.info.mask_colors;
  if (colors.empty()) return;
  mask_colors_ = std::make_shared<const MaskColors>(colors);
  for (const auto& [color, value] : colors) hash_ = hash_of(fmt::format("{} {}", color, value), hash_);
}

void DatasetPlan::choose_carried_files() {
  if (format_ == nullptr && !recipe_.classes) return;
  const DatasetInfo& info = dataset_.info;
  dataset_.carried.erase(legend_beside_objects);
  for (const auto& [path, text] : std::exchange(dataset_.carried, {}))
    dataset_.warnings.push_back(fmt::format("{} is left behind, as OUTPUT has another layout or other classes", path));
  const std::string_view format = format_ != nullptr ? format_->name : info.format;
  if (info.has_masks && !info.mask_names.empty() && format != "masks" && format != "voc")
    dataset_.carried[legend_beside_objects] = legend_text(info);
}

// Where a class has a folder, the place of an output depends on its draws, and so on the shape of its image.
void DatasetPlan::find_mirrored_outputs(int jobs) {
  std::mutex mutex;
  std::unordered_map<std::string, std::string> mirrored;
  for_each_index(outputs_.size(), jobs, [&](std::size_t index, int /*worker*/) {
    const OutputRange& range = outputs_[index];
    const Sample& sample = samples()[range.first.sample];
    Annotations swapped{.classes = sample.classes, .mirror_pairs = mirror_pairs_};
    mirror_classes(swapped);
    Sample own = sample, other = sample;
    other.classes = swapped.classes;
    for (Sample* one : {&own, &other}) writer_->place(*one, std::string_view{sample.name}.substr(sample.layout_length));
    if (own.output == other.output) return;

    std::optional<Shape> shape;
    for (int offset = 0; offset < range.size(); ++offset) try {
        if (!shape) shape = InputImage{sample.name, sample.file, recipe_.input, max_pixels_}.header().oriented();
        if (!mirrors(chain_of({shape->size}, plan(range.id(offset), *shape).sampled))) continue;
        const std::string path = image_path(range.id(offset));
        const std::scoped_lock lock{mutex};
        mirrored[path] = fmt::format("{}{}_mirrored{}", folder_prefix(other.output), without_extension(last_part(path)),
                                     extension_of(path));
      } catch (const InputError&) {
        continue;  // It fails by name when it is made.
      }
  });
  mirrored_ = std::move(mirrored);
}

void DatasetPlan::choose_format(const std::string& to) {
  DatasetInfo& info = dataset_.info;
  if (to.empty()) {
    if (recipe_.split || !info.can_mirror) format_ = find_format(info.format);
    return;
  }
  format_ = find_format(to);
  if (format_ == nullptr) throw UsageError{fmt::format("--to: there is no format called {}", to)};
  if (info.kind == LabelKind::none)
    throw UsageError{
        fmt::format("--to {}: no labels were read from {}\n  --labels says which it has", to, input_.path.native())};
  if (format_->needs_objects && !format_->holds_classes && info.kind == LabelKind::classes)
    throw UsageError{
        fmt::format("--to {}: holds objects, but the labels of {} are of whole images", to, input_.path.native())};
  makes_objects_of_masks_ = format_->needs_objects && info.kind == LabelKind::masks;
  if (makes_objects_of_masks_) expect_mask_objects(dataset_);
  if (info.has_masks && format_->name == "masks" && info.mask_names.empty())
    dataset_.warnings.emplace_back(
        "the masks keep their values, and nothing in INPUT names those, so there is no classes.txt");
}

// Held-out files in formats that are not read can only be copied.
void DatasetPlan::leave_out_uncopied() {
  const auto is_lost = [&](const Sample& sample) { return sample.is_unread && !copies(sample); };
  const auto first = std::ranges::find_if(dataset_.samples, is_lost);
  if (first == dataset_.samples.end()) return;
  const std::string name = first->name;
  dataset_.warnings.push_back(
      fmt::format("left out {} held-out files in formats that augmill does not read, such as {}, as this run changes "
                  "held-out images or their labels",
                  std::erase_if(dataset_.samples, is_lost), name));
}

void DatasetPlan::prepare_split() {
  std::vector<Sample>& all = dataset_.samples;
  const auto held_out = std::ranges::find_if(all, [](const Sample& sample) { return sample.split != Split::train; });
  if (held_out != all.end() && !recipe_.split->resplit)
    throw UsageError{
        fmt::format("the recipe has a split, but INPUT has splits of its own: {} is in {}\n"
                    "  leave split out to keep those, or add \"resplit\": true to it",
                    held_out->name, name_of(held_out->split))};
  all.erase(std::ranges::unique(all, {}, &Sample::name).begin(), all.end());  // A data.yaml may list one twice.
}

void DatasetPlan::map_classes(Survey& survey, const PlanOptions& options) {
  DatasetInfo& info = dataset_.info;
  const DatasetFormat& target = *find_format(options.in_memory    ? "yolo"
                                             : format_ != nullptr ? format_->name
                                                                  : info.format);
  const bool keeps_ids = target.keeps_ids && target.name == info.format;
  CategorySet categories = info.lists_categories ? CategorySet{} : survey.categories;
  for (const CategoryRef& category : info.categories.all())
    if (keeps_ids || !category->is_heading || survey.categories.contains(key_of(*category)))
      categories.emplace(key_of(*category), category);
  class_map_.emplace(categories, recipe_.classes.value_or(ClassRules{}),
                     keeps_ids ? std::nullopt : std::optional{target.first_id});
  info.categories = class_map_->categories();
  hash_ = class_map_->hash();
  if (recipe_.classes && info.has_masks && !makes_objects_of_masks_)
    dataset_.warnings.emplace_back("classes changes the objects, but not the masks, which keep their values");

  // An image whose own classes are all removed goes with them.
  std::size_t kept = 0;
  for (std::size_t index = 0; index < dataset_.samples.size(); ++index) {
    Sample& sample = dataset_.samples[index];
    const std::vector<CategoryRef> before = sample.classes;
    class_map_->apply(sample.classes);
    if (!before.empty() && sample.classes.empty()) {
      if (!is_in_shard(sample.name, options.shard)) continue;
      ++expected_.left_out["class"];
      for (const CategoryRef& category : before)
        ++expected_.splits[std::string{name_of(sample.split)}].classes[category->name].before;
      continue;
    }
    std::swap(dataset_.samples[kept], sample);
    if (!survey.samples.empty()) std::swap(survey.samples[kept], survey.samples[index]);
    ++kept;
  }
  dataset_.samples.resize(kept);
  survey.samples.resize(std::min(kept, survey.samples.size()));
  if (recipe_.classes && info.categories.empty()) throw UsageError{"the recipe: /classes: leaves no class"};
}

void DatasetPlan::make_writer(const PlanOptions& options) {
  const WriteRequest request{.info = dataset_.info,
                             .format = format_ != nullptr ? format_->name : dataset_.info.format,
                             .shard = options.shard,
                             .converts = !options.to.empty(),
                             .changes_classes = recipe_.classes.has_value()};
  writer_ = format_ != nullptr ? format_->make_writer(request) : dataset_.reader->mirror(request);
  capacity_ = writer_->capacity();
  if (format_ != nullptr) hash_ = hash_of(fmt::format("{} {}", request.format, request.converts), hash_);
  if (format_ != nullptr || recipe_.classes) place_samples(dataset_.samples, *writer_);
  for (Sample& sample : dataset_.samples)
    if (copies(sample)) keep_own_sidecars(sample);
}

// Where no labels say where the images are, they go to a folder of their own, beside those of their pairs.
void DatasetPlan::make_room_for_pairs() {
  const DatasetInfo& info = dataset_.info;
  if (info.pairs.empty() || info.has_index || (info.kind != LabelKind::none && info.kind != LabelKind::classes)) return;
  for (Sample& sample : dataset_.samples)
    if (sample.sidecars.empty() && !with_folder(sample.output, "images", "")) sample.output.insert(0, "images/");
}

void DatasetPlan::count_inputs(std::span<const SurveyedSample> surveyed, Shard shard) {
  const auto leave_out = [&](const char* reason, std::int64_t count) {
    if (count > 0) expected_.left_out[reason] += count;
  };
  for (std::size_t index = 0; index < samples().size(); ++index) {
    if (!is_in_shard(samples()[index].name, shard)) continue;
    SplitSummary& split = expected_.splits[std::string{name_of(samples()[index].split)}];
    ++expected_.inputs;
    ++split.inputs;
    if (!counts_classes()) continue;
    for (const auto& [name, count] : surveyed[index].counts) split.classes[name].before += count;
    leave_out("empty_tile", surveyed[index].empty_tiles);
  }
  leave_out("undersampled", std::ranges::count_if(outputs_, [&](const OutputRange& range) {
              return range.size() == 0 && is_in_shard(samples()[range.first.sample].name, shard);
            }));
}

}  // namespace augmill
