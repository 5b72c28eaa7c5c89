#include "loader/loader_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "dataset/join/part.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/open.hpp"
#include "dataset/writer.hpp"
#include "loader/epoch_order.hpp"
#include "loader/in_memory.hpp"
#include "loader/object_masks.hpp"
#include "loader/sequence_dataset.hpp"
#include "pipeline/losses.hpp"
#include "util/hash.hpp"
#include "util/join.hpp"
#include "util/machine.hpp"
#include "util/parallel.hpp"

namespace augmill {
namespace {

LoaderOptions checked(LoaderOptions options) {
  const auto require = [](bool holds, const char* expectation) {
    if (!holds) throw UsageError{expectation};
  };
  require(options.batch_size >= 1 && options.batch_size <= 65536, "batch_size must be from 1 to 65536");
  require(options.jobs >= 0 && options.jobs <= 4096, "jobs must be from 1 to 4096, or 0 for all CPUs");
  require(options.prefetch >= 1 && options.prefetch <= 1024, "prefetch must be from 1 to 1024");
  require(options.max_pixels >= 1 && options.max_pixels <= highest_max_pixels, "max_pixels must be from 1 to 2e9");
  require(options.cache.value_or(0) >= 0, "cache cannot be negative");
  require(options.mask_stride >= 1 && options.mask_stride <= 1024, "mask_stride must be from 1 to 1024");
  if (!split_named(options.split))
    throw UsageError{fmt::format(R"(split must be "train", "val" or "test", but is "{}")", options.split)};
  options.shuffle = options.shuffle.value_or(split_named(options.split) == Split::train);
  return options;
}

// The epochs take the place of the copies.
Recipe with_one_copy(Recipe recipe) {
  recipe.copies = 1;
  recipe.keep_original = false;
  return recipe;
}

cv::Size size_in_file(const EncodedImage& header) {
  const auto [width, height] = header.oriented().size;
  return {width, height};
}

// A batch has a mask for every image or for none.
void refuse_lost_masks(const Dataset& dataset) {
  for (const auto& part : dataset.parts)
    if (part->dataset.info.has_masks && !part->masks && !part->gives_mask_objects)
      throw UsageError{Diagnostic{
          .file = part->name,
          .message =
              "the batches would lack this input's masks, as another input has none or their values have no names",
          .hint = "To join only the objects, leave the masks out with --ignore. To keep them, give every input masks "
                  "and a masks/classes.txt."}};
}

// Run-length masks stay, so that object masks have their very pixels.
void remove_unwanted_objects(Annotations& annotations, const LoaderOptions& options) {
  if (options.crowds && options.object_masks == ObjectMasks::none) return;
  Capacity capacity = labels_capacity;
  capacity.rle = true;
  capacity.crowds = options.crowds;
  convert(annotations, capacity);
}

}  // namespace

LoaderPlan::LoaderPlan(const Recipe& recipe, Input input, const LoaderOptions& options)
    : LoaderPlan(recipe, std::move(input), nullptr, options) {}

LoaderPlan::LoaderPlan(const Recipe& recipe, SampleSequence sequence, const LoaderOptions& options)
    : LoaderPlan(recipe, {}, std::make_shared<SequenceItems>(std::move(sequence)), options) {}

LoaderPlan::LoaderPlan(const Recipe& recipe, Input input, std::shared_ptr<SequenceItems> sequence,
                       const LoaderOptions& options)
    : options_(checked(options)),
      split_(split_named(options.split).value()),
      most_jobs_(options.jobs > 0 ? options.jobs : usable_cpus(group_limits())),
      recipe_(with_one_copy(recipe)),
      input_(std::move(input)),
      sequence_(std::move(sequence)),
      plan_(plan_arrays()),
      // Those in progress, the one that the caller has, and the one before it, which a loop holds until the next comes.
      batch_pool_((lead(most_jobs_) - 1) / options_.batch_size + 3) {
  choose_outputs();
  describe_labels();
}

DatasetPlan LoaderPlan::plan_arrays() const {
  const SequenceItems::InterruptionOnStop interruption{sequence_.get(), options_.stop};
  Dataset dataset =
      sequence_ ? open_sequence(sequence_, recipe_, split_, most_jobs_) : open_dataset(input_, open_options(recipe_));
  refuse_lost_masks(dataset);
  LabelTarget target = array_target(dataset.info);
  if (sequence_) target.renumbers = false;
  return plan_dataset(
      recipe_, input_, std::move(dataset), target,
      {.jobs = most_jobs_, .max_pixels = options_.max_pixels, .stop = options_.stop, .cache = cache_limits()});
}

CacheLimits LoaderPlan::cache_limits() const {
  if (options_.cache == 0 || (sequence_ && !sequence_->description().is_constant)) return {};
  return {.make_budget = [this] {
    const std::int64_t free = free_memory(group_limits());
    const std::int64_t kept_free = options_.cache ? free / 8 : free / 2;
    return std::make_unique<CacheBudget>(options_.cache.value_or(free / 4 / cache_sharers_),
                                         [kept_free] { return free_memory(group_limits()) - kept_free; });
  }};
}

std::size_t LoaderPlan::lead(int jobs) const { return std::max(options_.prefetch * options_.batch_size, 2 * jobs); }

std::string LoaderPlan::name_of(const OutputId& id) const {
  const Sample& sample = plan_.samples()[id.sample];
  return sequence_ ? sequence_->describe(sample.record) : sample.name;
}

void LoaderPlan::choose_outputs() {
  std::int64_t count = 0;
  for (const OutputRange& range : plan_.outputs()) {
    const Sample& sample = plan_.samples()[range.first.sample];
    if (sample.split != split_) continue;
    ranges_.emplace_back(range).first_index = count;
    count += range.size();
    dataset_hash_ = hash_of(sample.name, dataset_hash_ + count);
  }
  if (ranges_.empty())
    throw UsageError{Diagnostic{
        .file = source_name(),
        .message = fmt::format(R"(the dataset has no images in the split "{}")", options_.split),
        .hint = fmt::format(R"(Its splits are: {}. A recipe makes others with "split": {{"val": 0.1}}.)",
                            join(splits_in(plan_.samples()), ", ", [](Split one) { return augmill::name_of(one); }))}};
  if (!sequence_) dataset_hash_ += image_head_hash(plan_.samples()[ranges_.front().first.sample]);
}

void LoaderPlan::describe_labels() {
  constexpr std::int64_t most_classes = 1 << 20;
  const DatasetInfo& info = plan_.dataset().info;
  for (const CategoryRef& category : info.categories.all()) {
    const std::int64_t id = category->id.value_or(-1);
    if (id < 0 || id >= most_classes)
      throw UsageError{fmt::format("the class {} needs an id from 0 to {}", category->name, most_classes - 1)};
    classes_.resize(std::max<std::size_t>(classes_.size(), id + 1));
    classes_[id] = category->name;
    keypoints_ = std::max(keypoints_, category->keypoints.size());
  }

  const auto has_one_class = [&](const OutputRange& range) {
    return plan_.samples()[range.first.sample].classes.size() == 1;
  };
  using enum Loader::Task;
  switch (info.kind) {
    case LabelKind::none:
    case LabelKind::captions: break;
    case LabelKind::objects: task_ = objects; break;
    case LabelKind::classes: task_ = std::ranges::all_of(ranges_, has_one_class) ? one_class : several_classes; break;
    case LabelKind::masks:
      task_ = masks;
      classes_.clear();
      for (const auto& [id, name] : info.legend->names()) {
        classes_.resize(id);
        classes_.push_back(name);
      }
  }
  if (sequence_) {
    task_ = sequence_->description().task;
    keypoints_ = sequence_->description().keypoints;
  }
  if (options_.object_masks != ObjectMasks::none && task_ != objects)
    throw UsageError{Diagnostic{.file = source_name(),
                                .message = "object_masks needs objects, but the dataset has none",
                                .hint = "Remove object_masks. Masks of classes come in a batch without it."}};
  for (const std::string& name : classes_) dataset_hash_ = hash_of(name, dataset_hash_);
}

std::vector<OutputId> LoaderPlan::outputs(int epoch) const {
  std::vector<OutputId> all;
  all.reserve(total_images());
  for (const OutputRange& range : ranges_)
    for (int repeat = 0; repeat < range.size(); ++repeat) all.push_back(output_in_epoch(range, repeat, epoch));
  if (options_.shuffle == true) shuffle_epoch(all, plan_, epoch);
  return all;
}

OutputId LoaderPlan::output_at(std::int64_t index, int epoch) const {
  const OutputRange& range = *std::prev(std::ranges::upper_bound(ranges_, index, {}, &OutputRange::first_index));
  return output_in_epoch(range, static_cast<int>(index - range.first_index), epoch);
}

std::vector<BatchItem> LoaderPlan::read_labels(const std::stop_token& stop) const {
  const SequenceItems::InterruptionOnStop interruption{sequence_.get(), stop};
  std::vector<BatchItem> items(plan_.samples().size());
  const auto read = [&](std::size_t index) {
    const Sample& sample = plan_.samples()[index];
    const LoadedSample loaded{plan_.reader(), sample, LoadedSample::Extent::header};
    Annotations upright =
        transform(loaded.read_objects(), {.plan = {loaded.header().oriented()}}, {.min_visibility = 0, .min_size = 0});
    remove_unwanted_objects(upright, options_);
    items[index] = {.name = sample.name,
                    .labels = to_labels(upright, plan_.dataset().info.categories),
                    .size = size_in_file(loaded.header())};
  };
  for_each_index(items.size(), most_jobs_, [&](std::size_t index, int /*worker*/) {
    if (stop.stop_requested()) throw Interrupted{};
    try {
      if (plan_.samples()[index].split == split_) retry_until_stopped(stop, [&] { read(index); });
    } catch (const InputError&) {
      return;  // It fails by name in its batch.
    }
  });
  std::erase_if(items, [](const BatchItem& item) { return item.name.empty(); });
  return items;
}

LoaderPlan::Made LoaderPlan::make(const OutputId& id, OutputMaker& maker,
                                  const std::function<void(const Image&)>& take) const {
  const Sample& sample = plan_.samples()[id.sample];
  const auto loaded = plan_.load(id);
  const EncodedImage& header = loaded->image().header();
  const PlannedOutput output = plan_.plan(id, loaded);

  Annotations annotations = plan_.annotate(output, loaded->annotations());
  Made made{{.name = sample.name, .copy = id.copy, .size = size_in_file(header)}};
  remove_unwanted_objects(annotations, options_);
  made.item.object_masks =
      draw_object_masks(annotations.objects, annotations.frame.size, options_.object_masks, options_.mask_stride);
  made.item.labels = to_labels(annotations, plan_.dataset().info.categories);
  made.warnings = std::move(annotations.warnings);
  if (id.tile) made.item.tile = cv::Rect{id.tile->x, id.tile->y, id.tile->width, id.tile->height};
  for (auto pair = plan_.dataset().info.pairs.begin(); const PairedImage& image : loaded->pairs())
    made.item.pairs[pair++->name] = to_mat(image.render(output.sampled.plan));

  render_pixels(maker, loaded->image(), output, [&](const RenderResult& rendered) {
    std::ranges::move(lost_metadata(header, rendered), std::back_inserter(made.warnings));
    take(rendered.image);
  });
  return made;
}

bool LoaderPlan::is_new_warning(const std::string& warning) const {
  const std::scoped_lock lock{mutex_};
  return given_warnings_.insert(warning).second;
}

}  // namespace augmill
