// The steps that make a DatasetPlan: check the recipe against the dataset, scan, skip duplicates, map the classes,
// split, and list the outputs.

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "annotation/mirror.hpp"
#include "annotation/transform_chain.hpp"
#include "augmill/error.hpp"
#include "dataset/formats.hpp"
#include "pipeline/dataset_plan.hpp"
#include "pipeline/findings.hpp"
#include "pipeline/joined_inputs.hpp"
#include "pipeline/list_outputs.hpp"
#include "pipeline/named_classes.hpp"
#include "pipeline/plan_masks.hpp"
#include "pipeline/skip_samples.hpp"
#include "pipeline/split.hpp"
#include "storage/shards.hpp"
#include "util/hash.hpp"
#include "util/join.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// Whether the recipe is seen to mirror an image in some dozens of draws.
bool may_mirror(const Recipe& recipe) {
  constexpr Size size{2048, 2048};
  for (int copy = 0; copy < 64; ++copy) {
    try {
      if (mirrors(chain_of({size}, sample_plan(recipe, "", copy, {size})))) return true;
    } catch (const InputError&) {
      return false;  // The recipe is for other sizes. Each image is checked again as it is mirrored.
    }
  }
  return false;
}

// Whether the recipe is seen to move a pixel in some dozens of draws.
bool may_move_pixels(const Recipe& recipe, const PipelineNeeds& needs) try {
  constexpr Size size{1021, 769};  // No resize asks for this size.
  if (recipe.tile || needs.mixes()) return true;
  for (int copy = 0; copy < 256; ++copy)
    if (!chain_of({size}, sample_plan(recipe, "", copy, {size})).steps.empty()) return true;
  return false;
} catch (const InputError&) {
  return true;  // A crop needs a larger image.
}

// The fields that this misses fail their images by name.
void require_movable_fields(const SampleReader& reader, const PipelineNeeds& needs) {
  const Pipeline* pipeline = reader.recipe.pipeline.get();
  if (!reader.recipe.tile && (pipeline == nullptr || (pipeline->preprocess.empty() && pipeline->steps.empty()))) return;
  const std::vector<UnmovableField> fields = reader.dataset.reader->unmovable_fields(reader.dataset.samples);
  if (fields.empty() || !may_move_pixels(reader.recipe, needs)) return;
  Input retry = reader.input;
  for (const UnmovableField& field : fields)
    if (std::ranges::count(retry.ignore_columns, field.name) == 0) retry.ignore_columns.push_back(field.name);
  Diagnostic refusal = fields.front().refusal();
  if (const auto others = std::span{retry.ignore_columns}.subspan(
          std::min(reader.input.ignore_columns.size() + 1, retry.ignore_columns.size()));
      !others.empty())
    refusal.hint += fmt::format(" The same holds for {}.", join(others, ", ", std::identity{}));
  for (Input& other : retry.others)
    for (const std::string& name : std::span{retry.ignore_columns}.subspan(reader.input.ignore_columns.size()))
      other.ignore_columns.push_back(name);
  refusal.retry = std::make_shared<const Input>(std::move(retry));
  throw UsageError{std::move(refusal)};
}

void require_flip_indexes(const Recipe& recipe, const Dataset& dataset) {
  const DatasetInfo& info = dataset.info;
  const auto all = info.categories.all();
  const auto unpaired = std::ranges::find_if(
      all, [](const CategoryRef& category) { return category->keypoints.size() > 1 && category->flip_index.empty(); });
  if (unpaired == all.end() || !may_mirror(recipe)) return;
  if (const auto refusal = dataset.reader->refuse_mirror()) throw UsageError{*refusal};
  throw UsageError{Diagnostic{
      .message =
          fmt::format("the recipe mirrors images, but it is not known which left and right keypoints of \"{}\" swap",
                      (*unpaired)->name),
      .hint = fmt::format("Give the {} a flip_idx, or remove the flips and transposes from the recipe.",
                          find_format(info.format)->ids_are_indices ? "data.yaml" : "category")}};
}

// Refuses a recipe that needs labels which the dataset lacks.
void check_recipe(const Recipe& recipe, const PipelineNeeds& needs, Dataset& dataset) {
  const DatasetInfo& info = dataset.info;
  const bool maps_masks = info.kind == LabelKind::masks && !recipe.balance;
  if ((recipe.classes || recipe.balance) && !maps_masks && info.kind != LabelKind::objects &&
      info.kind != LabelKind::classes)
    throw UsageError{fmt::format(
        "the recipe has {}, which needs classes of objects or of whole images, but INPUT has {}",
        recipe.balance ? "balance" : "classes", info.kind == LabelKind::masks ? "only masks" : "no labels")};
  if (recipe.tile && recipe.tile->keep_empty < 1 && (info.kind == LabelKind::none || info.kind == LabelKind::captions))
    throw UsageError{Diagnostic{.message = "the recipe: /tile/keep_empty: the value is below 1, but no labels were "
                                           "read, so empty tiles cannot be detected",
                                .hint = "Give the labels with --labels or --masks, or remove keep_empty."}};
  if (needs.mixes() && (info.kind == LabelKind::none || info.kind == LabelKind::captions) && info.has_index)
    throw UsageError{Diagnostic{
        .message = fmt::format("the recipe: {}: the step mixes images, but their rows in the table cannot be mixed",
                               needs.mixing_step),
        .hint = "Name the column of classes with --label-column, or remove the step from the recipe."}};
  if (needs.mixes() && !info.pairs.empty())
    throw UsageError{fmt::format("the recipe: {}: the step mixes images, but their paired images in {} cannot be mixed",
                                 needs.mixing_step, info.pairs.front().name)};
  if (!needs.keeping_step.empty() && info.kind != LabelKind::objects && info.kind != LabelKind::masks)
    dataset.warnings.push_back(
        fmt::format("{}: keep_objects has no effect, because no objects or masks were read", needs.keeping_step));
  require_flip_indexes(recipe, dataset);
}

void prepare_split(const SplitRules& rules, std::vector<Sample>& samples) {
  const auto held_out = std::ranges::find_if(samples, [](const Sample& one) { return one.split != Split::train; });
  if (held_out != samples.end() && !rules.resplit)
    throw UsageError{
        Diagnostic{.message = fmt::format("the recipe has a split, but INPUT already has splits: {} is in {}",
                                          held_out->name, name_of(held_out->split)),
                   .hint = "To keep the splits of INPUT, remove split from the recipe. To replace them, add "
                           "\"resplit\": true to it."}};
  // A data.yaml may list an image in two splits.
  samples.erase(std::ranges::unique(samples, {}, &Sample::name).begin(), samples.end());
}

bool lists_mirror_pairs(const Recipe& recipe) {
  return recipe.labels.mirror_pairs && !recipe.labels.mirror_pairs->empty();
}

bool names_classes(const Recipe& recipe, const PipelineNeeds& needs) {
  return !needs.class_names.empty() || lists_mirror_pairs(recipe);
}

void require_mirrored_values(const SampleReader& reader) try {
  if (reader.mirror_pairs && !reader.mirror_pairs->unknown_in_masks.empty() && may_mirror(reader.recipe))
    require_mask_values(*reader.mirror_pairs);
} catch (const InputError& error) {
  throw UsageError{error.diagnostic()};
}

ScanNeeds scan_needs(const SampleReader& reader, const PipelineNeeds& needs, const LabelTarget& target) {
  const Recipe& recipe = reader.recipe;
  const Dataset& dataset = reader.dataset;
  const DatasetInfo& info = dataset.info;
  const bool has_objects = info.kind == LabelKind::objects;
  const bool counts_records = target.numbers_records && !dataset.reader->count_records(dataset.samples.front());
  const bool finds_classes =
      target.renumbers && has_objects &&
      (!info.lists_categories || std::ranges::any_of(info.categories.all(), &Category::is_heading));
  const bool steps_need_labels = !needs.pasted.empty() || ((names_classes(recipe, needs) || needs.mixes()) &&
                                                           has_objects && !info.lists_categories);
  const auto needs_format = [&](const Sample& sample) {
    return format_of_outputs(recipe, sample.name) == OutputFormat::automatic;
  };
  const bool finds_leaks = !recipe.split && may_leak_between_inputs(dataset);
  return {.labels = has_dataset_keys(recipe) || counts_records || finds_classes || steps_need_labels ||
                    (target.needs_contents && has_objects),
          .content_hash = recipe.split || !recipe.exclude.empty() || finds_leaks,
          .duplicates = !recipe.split && recipe.augment == Augment::train && splits_in(dataset.samples).size() > 1,
          .problems = !recipe.exclude.empty(),
          .thumbnails = (recipe.split && recipe.split->near_duplicates) || finds_leaks,
          .formats = target.writes_files && std::ranges::any_of(dataset.samples, needs_format)};
}

// The categories that occur. One that the dataset does not list is taken from the first sample that has it.
CategorySet find_categories(const SampleReader& reader, std::span<const SampleFacts> facts) {
  CategorySet listed, found;
  for (const CategoryRef& category : reader.dataset.info.categories.all()) listed.emplace(key_of(*category), category);
  for (std::size_t index = 0; index < facts.size(); ++index)
    for (const auto& [key, count] : facts[index].counts) {
      if (found.contains(key)) continue;
      if (const auto entry = listed.find(key); entry != listed.end()) {
        found.insert(*entry);
        continue;
      }
      const Sample& sample = reader.dataset.samples[index];
      for (const CategoryRef& category : sample.classes) found.emplace(key_of(*category), category);
      try {
        for (const Object& object : LoadedSample{reader, sample, LoadedSample::Extent::header}.read_objects().objects)
          if (!object.parent) found.emplace(key_of(*object.category), object.category);
      } catch (const InputError&) {
        break;  // It fails by name when its outputs are made.
      }
    }
  return found;
}

ClassMap map_classes(const SampleReader& reader, const CategorySet& found, const LabelTarget& target) {
  const DatasetInfo& info = reader.dataset.info;
  CategorySet categories = info.lists_categories ? CategorySet{} : found;
  for (const CategoryRef& category : info.categories.all())
    if (!target.first_id || !category->is_heading || found.contains(key_of(*category)))
      categories.emplace(key_of(*category), category);
  ClassRules rules = rules_after_join(reader.dataset, reader.recipe.classes.value_or(ClassRules{}));
  if (target.drops_void_classes && info.kind == LabelKind::objects && rules.keep.empty())
    for (const auto& [key, category] : categories)
      if ((key.second == "__ignore__" || key.second == "_background_") && !rules.rename.contains(key.second))
        rules.drop.push_back(key.second);
  // The classes of masks that come alone keep the values as their ids.
  ClassMap map{categories, rules, info.kind == LabelKind::masks ? std::nullopt : target.first_id, reader.dataset};
  if (reader.recipe.classes && map.categories().empty()) throw UsageError{"the recipe: /classes: no class is left"};
  return map;
}

// An image whose own classes are all removed is skipped.
void apply_class_map(SampleReader& reader, ClassMap map, std::vector<SampleFacts>& facts, Shard shard,
                     Summary& expected) {
  Dataset& dataset = reader.dataset;
  dataset.info.categories = map.categories();
  skip_samples(dataset.samples, facts, "class", shard, expected, [&](std::size_t index) {
    Sample& sample = dataset.samples[index];
    const std::vector<CategoryRef> before = sample.classes;
    map.apply(sample.classes);
    if (before.empty() || !sample.classes.empty()) return false;
    if (is_in_shard(sample.name, shard))
      for (const CategoryRef& category : before)
        ++expected.splits[std::string{name_of(sample.split)}].classes[category->name].before;
    return true;
  });
  const ClassRenamer new_name{reader.recipe.classes.value_or(ClassRules{})};
  for (auto& [image, weights] : dataset.weights)
    for (const auto& [name, weight] : std::exchange(weights, {}))
      if (const auto renamed = new_name(name)) weights[*renamed] += weight;
  if (dataset.parts.empty()) reader.hash = map.hash();
  reader.class_map = std::move(map);
}

void note_names_that_differ_in_case(Dataset& dataset) {
  std::unordered_map<std::string, std::string_view> names;
  for (const CategoryRef& category : dataset.info.categories.all()) {
    const std::string_view other = names.emplace(case_fold(category->name), category->name).first->second;
    if (other == category->name) continue;
    dataset.notices.push_back(
        fmt::format(R"("{}" and "{}" are two classes, because their letter case differs; classes.rename can )"
                    "merge them",
                    other, category->name));
    return;
  }
}

void find_contents(SampleReader& reader, const PipelineNeeds& needs, std::span<const SampleFacts> facts) {
  Dataset& dataset = reader.dataset;
  const bool has_weights = (needs.mixes() || !dataset.weights.empty()) && dataset.info.kind == LabelKind::classes;
  for (std::size_t index = 0; const Sample& sample : dataset.samples) {
    LabelContents& contents = dataset.info.contents[sample.split];
    contents |= {.several_classes = sample.classes.size() > 1, .weights = has_weights};
    if (!facts.empty()) contents |= facts[index++].contents;
  }
}

void count_inputs(const SampleReader& reader, std::span<const SampleFacts> facts, std::span<const OutputRange> outputs,
                  Shard shard, Summary& expected) {
  const std::span<const Sample> samples = reader.dataset.samples;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (!is_in_shard(samples[index].name, shard)) continue;
    SplitSummary& split = expected.splits[std::string{name_of(samples[index].split)}];
    ++expected.inputs;
    ++split.inputs;
    if (!has_dataset_keys(reader.recipe)) continue;
    for (const auto& [category, count] : facts[index].counts) split.classes[category.second].before += count;
    if (facts[index].empty_tiles > 0) expected.left_out["empty_tile"] += facts[index].empty_tiles;
  }
  for (const OutputRange& range : outputs)
    if (range.size() == 0 && is_in_shard(samples[range.first.sample].name, shard)) ++expected.left_out["undersampled"];
}

}  // namespace

LabelTarget array_target(const DatasetInfo& info) {
  return {.renumbers = !find_format(info.format)->ids_are_indices,
          .converts = true,
          .needs_class_ids = true,
          .drops_void_classes = true,
          .writes_files = false};
}

DatasetPlan plan_dataset(const Recipe& recipe, const Input& input, Dataset dataset, LabelTarget target,
                         const PlanOptions& options) {
  if (!dataset.parts.empty()) {
    target.renumbers = true;
    target.first_id = target.first_id.value_or(find_format(dataset.info.format)->first_id);
  }
  const PipelineNeeds needs = needs_of(recipe.pipeline.get());
  SampleReader reader{recipe, input, std::move(dataset), options.max_pixels};
  reader.writes_files = target.writes_files;
  std::vector<Sample>& samples = reader.dataset.samples;
  InputTally tally;
  tally.names.reserve(samples.size());
  for (const Sample& sample : samples) tally.names.push_back(hash_of(sample.name));
  std::ranges::sort(tally.names);

  if (const auto& doubt = reader.dataset.info.class_doubt;
      doubt && (target.renumbers || has_dataset_keys(recipe) || needs.reads_labels() || names_classes(recipe, needs)))
    throw UsageError{*doubt};
  if (options.shard.index == 0) tally.expected.left_out = reader.dataset.left_out;
  prepare_masks(reader, needs, target);
  check_recipe(recipe, needs, reader.dataset);
  require_movable_fields(reader, needs);
  if (recipe.split) prepare_split(*recipe.split, samples);

  const ScanNeeds wanted = scan_needs(reader, needs, target);
  std::vector<SampleFacts> facts = options.scan(reader, wanted, {options.jobs, options.stop});
  CategorySet found = find_categories(reader, facts);
  const ClassRules rules = rules_after_join(reader.dataset, recipe.classes.value_or(ClassRules{}));
  tally.expected.joined = describe_join(reader.dataset, facts, rules);
  check_joined_classes(reader.dataset, tally.expected.joined, rules);
  if (!recipe.exclude.empty()) skip_excluded(recipe, reader.dataset, facts, options, tally.expected);
  if (!recipe.split && may_leak_between_inputs(reader.dataset))
    skip_leaks_between_inputs(reader.dataset, facts, options, tally.expected);
  if (wanted.duplicates) skip_held_out_duplicates(reader.dataset, facts, options.shard, tally.expected);
  for (std::size_t index = 0; index < facts.size(); ++index)
    if (facts[index].format != OutputFormat::jpeg) reader.formats[samples[index].name] = facts[index].format;
  if (!wanted.labels) facts = {};

  if (target.renumbers || recipe.classes) {
    apply_class_map(reader, map_classes(reader, found, target), facts, options.shard, tally.expected);
    map_mask_classes(reader, found);
    found.clear();  // They are the categories of INPUT.
  }
  if (target.needs_class_ids) use_class_ids(reader);
  const DatasetInfo& info = reader.dataset.info;
  check_class_names(needs, info, found);
  note_names_that_differ_in_case(reader.dataset);
  reader.mirror_pairs = find_mirror_pairs(recipe.labels, info, found);
  if (!recipe.labels.mirror_pairs && !wanted.labels && info.kind == LabelKind::objects && !info.lists_categories)
    reader.late_mirror_pairs = std::make_unique<SampleReader::LateMirrorPairs>();
  require_mirrored_values(reader);
  finish_masks(reader);
  if (recipe.split) split_samples(reader.dataset, facts, *recipe.split, recipe.seed, options.jobs);
  for (std::size_t index = 0; index < facts.size(); ++index)
    if (!facts[index].diagnostics.empty()) reader.failures[samples[index].name] = facts[index].diagnostics.front();

  find_contents(reader, needs, facts);
  std::vector<OutputRange> outputs = list_outputs(reader, needs, facts);
  count_inputs(reader, facts, outputs, options.shard, tally.expected);
  std::erase_if(outputs, [](const OutputRange& range) { return range.size() == 0; });
  return {std::move(reader), facts, std::move(outputs), std::move(tally), options.cache};
}

}  // namespace augmill
