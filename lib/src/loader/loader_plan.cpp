#include "loader/loader_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "augmill/error.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/open.hpp"
#include "dataset/writer.hpp"
#include "loader/epoch_order.hpp"
#include "loader/in_memory.hpp"
#include "pipeline/losses.hpp"
#include "util/join.hpp"
#include "util/machine.hpp"

namespace augmill {
namespace {

LoaderOptions checked(LoaderOptions options) {
  const auto require = [](bool holds, const char* expectation) {
    if (!holds) throw UsageError{expectation};
  };
  require(options.batch_size >= 1 && options.batch_size <= 65536, "batch_size must be from 1 to 65536");
  require(options.rank >= 0 && options.rank < options.world_size, "rank must be from 0 to world_size - 1");
  require(options.jobs >= 0 && options.jobs <= 4096, "jobs must be from 1 to 4096, or 0 for all CPUs");
  require(options.prefetch >= 1 && options.prefetch <= 1024, "prefetch must be from 1 to 1024");
  require(options.max_pixels >= 1 && options.max_pixels <= highest_max_pixels, "max_pixels must be from 1 to 2e9");
  require(options.cache.value_or(0) >= 0, "cache cannot be negative");
  require(options.local_world_size >= 0, "local_world_size cannot be negative");
  if (options.local_world_size == 0) options.local_world_size = options.world_size;
  if (options.jobs == 0) options.jobs = usable_cpus(group_limits());
  return options;
}

// The epochs take the place of the copies.
Recipe with_one_copy(Recipe recipe) {
  recipe.copies = 1;
  recipe.keep_original = false;
  return recipe;
}

CacheLimits cache_limits(const LoaderOptions& options) {
  if (options.cache == 0) return {};
  return {.make_budget = [asked = options.cache, ranks = options.local_world_size] {
    const std::int64_t free = free_memory(group_limits());
    const std::int64_t kept_free = asked ? free / 8 : free / 2;
    return std::make_unique<CacheBudget>(asked.value_or(free / 4 / ranks),
                                         [kept_free] { return free_memory(group_limits()) - kept_free; });
  }};
}

DatasetPlan plan_arrays(const Recipe& recipe, const Input& input, const LoaderOptions& options) {
  Dataset dataset = open_dataset(input, open_options(recipe));
  const LabelTarget target = array_target(dataset.info);
  return plan_dataset(
      recipe, input, std::move(dataset), target,
      {.jobs = options.jobs, .max_pixels = options.max_pixels, .stop = options.stop, .cache = cache_limits(options)});
}

}  // namespace

LoaderPlan::LoaderPlan(const Recipe& recipe, Input input, const LoaderOptions& options)
    : options_(checked(options)),
      recipe_(with_one_copy(recipe)),
      input_(std::move(input)),
      plan_(plan_arrays(recipe_, input_, options_)),
      warnings_(plan_.dataset().warnings),
      // Those in progress, the one that the caller has, and the one before it, which a loop holds until the next comes.
      batch_pool_((lead() - 1) / options_.batch_size + 3) {
  choose_outputs();
  describe_labels();
}

std::size_t LoaderPlan::lead() const { return std::max(options_.prefetch * options_.batch_size, 2 * options_.jobs); }

void LoaderPlan::choose_outputs() {
  const std::optional<Split> split = split_named(options_.split);
  std::int64_t all = 0;
  for (const OutputRange& range : plan_.outputs())
    if (plan_.samples()[range.first.sample].split == split) all += ranges_.emplace_back(range).size();
  if (all == 0)
    throw UsageError{
        fmt::format("{}: has no images in a split \"{}\"; its splits are: {}", input_.path.native(), options_.split,
                    join(splits_in(plan_.samples()), ", ", [](Split one) { return augmill::name_of(one); }))};

  images_ = all / options_.world_size;
  if (const std::int64_t rest = all % options_.world_size; rest > 0 && !options_.shuffle)
    warnings_.push_back(fmt::format("the last {} of {} images go to no rank, as all get equally many", rest, all));
  if (options_.drop_last) images_ -= images_ % options_.batch_size;
  if (images_ == 0)
    throw UsageError{fmt::format("{}: {} images are too few for a batch on each of {} ranks", input_.path.native(), all,
                                 options_.world_size)};
}

void LoaderPlan::describe_labels() {
  constexpr std::int64_t most_classes = 1 << 20;
  const DatasetInfo& info = plan_.dataset().info;
  for (const CategoryRef& category : info.categories.all()) {
    const std::int64_t id = category->id.value_or(-1);
    if (id < 0 || id >= most_classes)
      throw UsageError{fmt::format("the class {} has no id from 0 to {}", category->name, most_classes - 1)};
    classes_.resize(std::max<std::size_t>(classes_.size(), id + 1));
    classes_[id] = category->name;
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
}

std::vector<OutputId> LoaderPlan::outputs(int epoch) const {
  std::vector<OutputId> all = outputs_of_epoch(ranges_, epoch);
  if (options_.shuffle) shuffle_epoch(all, plan_, epoch);
  const auto own = std::span{all}.subspan(all.size() / options_.world_size * options_.rank, images_);
  return {own.begin(), own.end()};
}

LoaderPlan::Made LoaderPlan::make(const OutputId& id, OutputMaker& maker,
                                  const std::function<void(const Image&)>& take) const {
  const Sample& sample = plan_.samples()[id.sample];
  const auto loaded = plan_.load(id);
  const EncodedImage& header = loaded->image().header();
  const PlannedOutput output = plan_.plan(id, loaded);

  Annotations annotations = plan_.annotate(output, loaded->annotations());
  Made made{{.name = sample.name, .copy = id.copy, .labels = to_labels(annotations, plan_.dataset().info.categories)}};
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
