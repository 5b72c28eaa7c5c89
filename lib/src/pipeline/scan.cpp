#include "pipeline/scan.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "annotation/mask_areas.hpp"
#include "annotation/raster.hpp"
#include "annotation/transform.hpp"
#include "augmill/error.hpp"
#include "ops/needs.hpp"
#include "ops/pasteable.hpp"
#include "pipeline/output_maker.hpp"
#include "pipeline/tiles.hpp"
#include "recipe/sample_plan.hpp"
#include "storage/shards.hpp"
#include "util/hash.hpp"
#include "util/machine.hpp"
#include "util/memory_budget.hpp"
#include "util/parallel.hpp"

namespace augmill {
namespace {

void for_each_class(const Annotations& annotations, const std::function<void(const Category&)>& visit) {
  for (const CategoryRef& category : annotations.classes) visit(*category);
  for (const Object& object : annotations.objects)
    if (!object.parent) visit(*object.category);
}

bool has_mask_pixels(const Annotations& annotations) {
  if (annotations.masks.empty()) return false;
  const auto is_object = [&](MaskValue value) { return annotations.legend->class_of(value).role == PixelRole::object; };
  return std::ranges::any_of(values_in(*annotations.masks.front().mask), is_object);
}

// An upper estimate: a progressive JPEG holds its coefficients too, and a raster is held as stored and as floats.
std::int64_t memory_to_decode(const EncodedImage& image) {
  return image.stored.area() * (image.via_raster ? 16 * (image.samples.channels + 1) : 16);
}

class Scanner {
 public:
  Scanner(const SampleReader& reader, ScanNeeds needs, int jobs)
      : reader_(reader),
        recipe_(reader.recipe),
        needs_(needs),
        pastes_(!needs_of(recipe_.pipeline.get()).pasted.empty()),
        new_name_(recipe_.classes.value_or(ClassRules{})),
        memory_(needs.problems || needs.thumbnails ? usable_memory(group_limits()) / 2 : 0),
        measurers_(needs.problems || needs.thumbnails ? jobs : 0) {}

  // May be called from many threads at once.
  SampleFacts scan_sample(const Sample& sample, int worker) {
    SampleFacts facts;
    if (needs_.duplicates) facts.file_size = image_file_size(sample);
    const bool needs_format = needs_.formats && format_of_outputs(recipe_, sample.name) == OutputFormat::automatic;
    const bool decodes = needs_.problems || needs_.thumbnails, needs_file = needs_.content_hash || decodes;
    if (!needs_.labels && !needs_file && !needs_format) return facts;
    try {
      const LoadedSample loaded{reader_, sample,
                                needs_file ? LoadedSample::Extent::image : LoadedSample::Extent::header};
      facts.size = loaded.header().oriented().size;
      if (needs_file) facts.hash = loaded.image().hash();
      if (needs_format) facts.format = first_format_holding(loaded.header());
      if (decodes) decode_sample(loaded, worker, facts);
      if (needs_.labels) add_labels(loaded, facts);
    } catch (const InputError& error) {
      facts.diagnostics.push_back(error.diagnostic());
      if (!facts.size) report_unreadable(error, facts);
      if (facts.counts.empty()) add_classes({.classes = sample.classes}, facts);
      facts.items.assign(1, {});
    }
    return facts;
  }

 private:
  void report_unreadable(const InputError& error, SampleFacts& facts) const {
    if (needs_.problems) facts.problems.emplace_back(error.diagnostic()).kind = DiagnosticKind::unreadable_image;
  }

  // A damaged image keeps its place in the plan, and fails when its outputs are made.
  void decode_sample(const LoadedSample& loaded, int worker, SampleFacts& facts) {
    const MemoryBudget::Lease lease{memory_, memory_to_decode(loaded.header())};
    if (needs_.problems) check_sample(reader_, loaded, facts);
    try {
      measurers_[worker].measure(loaded.image(), facts);
    } catch (const InputError& error) {
      report_unreadable(error, facts);
    }
  }

  void add_labels(const LoadedSample& loaded, SampleFacts& facts) const {
    Annotations annotations = loaded.read_objects();
    if ((recipe_.tile && recipe_.tile->keep_empty < 1) || (pastes_ && reader_.dataset.info.kind == LabelKind::masks))
      for (const MaskFile& mask : loaded.read_masks()) annotations.masks.push_back(mask.decode(reader_.masks));
    add_classes(annotations, facts);
    for (const Object& object : annotations.objects)
      if (new_name_(object.category->name))
        facts.contents |= {.objects = true,
                           .polygons = !std::holds_alternative<Box>(object.region) &&
                                       !std::holds_alternative<Polylines>(object.region),
                           .keypoints = !object.keypoints.empty(),
                           .crowds = object.crowd,
                           .scores = object.score.has_value()};
    if (recipe_.tile)
      add_tiles(loaded, annotations, facts);
    else
      facts.items.push_back(item_of(annotations, annotations));
  }

  void add_classes(const Annotations& annotations, SampleFacts& facts) const {
    std::map<CategoryKey, std::int64_t> counts;
    for_each_class(annotations, [&](const Category& category) { ++counts[key_of(category)]; });
    facts.counts = {counts.begin(), counts.end()};
    facts.classes = classes_of(annotations);
  }

  [[nodiscard]] std::vector<std::string> classes_of(const Annotations& annotations) const {
    std::set<std::string> before, after;
    for_each_class(annotations, [&](const Category& category) { before.insert(category.name); });
    for (const std::string& name : before)
      if (auto renamed = new_name_(name)) after.insert(std::move(*renamed));
    return {after.begin(), after.end()};
  }

  // `overlapping` also has the objects that are too small in a tile as it is: a step may enlarge them.
  [[nodiscard]] ImageOrTile item_of(const Annotations& visible, const Annotations& overlapping) const {
    std::set<std::pair<std::string, bool>> pasteable;
    if (pastes_)
      for (const Object& object : objects_or_areas(visible))
        if (const auto name = new_name_(object.category->name); name && can_be_pasted(object))
          pasteable.emplace(*name, std::holds_alternative<Box>(object.region));
    return {.classes = classes_of(visible),
            .records = static_cast<std::uint32_t>(overlapping.objects.size() + overlapping.other_records),
            .pasteable = {pasteable.begin(), pasteable.end()}};
  }

  void add_tiles(const LoadedSample& loaded, const Annotations& annotations, SampleFacts& facts) const {
    const Shape shape = loaded.header().oriented();
    for (const Rect tile : tiles_of(shape.size, *recipe_.tile)) {
      const Annotations overlapping = objects_in_rect(annotations, tile, false);
      const Annotations visible = transform(overlapping, {.plan = {shape, {Crop{tile}}}}, recipe_.labels);
      ImageOrTile item = item_of(visible, overlapping);
      item.tile = tile;
      const double draw = key_of(recipe_, loaded.sample().name, tile).with("keep_empty").uniform();
      if (draw < recipe_.tile->keep_empty || !item.classes.empty() || has_mask_pixels(visible))
        facts.items.push_back(std::move(item));
      else
        ++facts.empty_tiles;
    }
  }

  const SampleReader& reader_;
  const Recipe& recipe_;
  ScanNeeds needs_;
  bool pastes_;
  ClassRenamer new_name_;
  MemoryBudget memory_;
  std::vector<ImageMeasurer> measurers_;  // One for each worker.
};

void for_each_sample(std::size_t count, const ScanOptions& options,
                     const std::function<void(std::size_t index, int worker)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::int64_t> done = 0;
  const auto take_samples = [&](int worker) {
    for (std::size_t index = next++; index < count && !options.stop.stop_requested(); index = next++, ++done)
      work(index, worker);
  };
  const auto tick = [&] {
    if (options.on_progress) options.on_progress(done);
  };
  const auto jobs = static_cast<int>(std::min<std::size_t>(options.jobs, count));
  if (jobs > 0) run_workers(jobs, take_samples, [&] { next = count; }, tick);
  if (options.stop.stop_requested()) throw Interrupted{};
}

// The samples whose key is not 0, and is also that of a sample in another split.
std::vector<std::size_t> shared_between_splits(std::span<const Sample> samples,
                                               const std::function<std::uint64_t(std::size_t)>& key_of_sample) {
  std::vector<std::pair<std::uint64_t, std::size_t>> keyed;
  for (std::size_t index = 0; index < samples.size(); ++index)
    if (const std::uint64_t key = key_of_sample(index); key != 0) keyed.emplace_back(key, index);
  std::ranges::sort(keyed);
  std::vector<std::size_t> shared;
  for (auto first = keyed.begin(), end = first; first != keyed.end(); first = end) {
    end = std::find_if(first, keyed.end(), [&](const auto& one) { return one.first != first->first; });
    const Split split = samples[first->second].split;
    if (std::any_of(first, end, [&](const auto& one) { return samples[one.second].split != split; }))
      std::transform(first, end, std::back_inserter(shared), [](const auto& one) { return one.second; });
  }
  return shared;
}

// Files of different sizes or first bytes are no duplicates, so few files are read whole.
void hash_possible_duplicates(std::span<const Sample> samples, std::span<SampleFacts> facts,
                              const ScanOptions& options) {
  std::vector<std::size_t> suspects =
      shared_between_splits(samples, [&](std::size_t index) { return facts[index].file_size; });
  for_each_sample(suspects.size(), options, [&](std::size_t at, int /*worker*/) {
    facts[suspects[at]].head_hash = image_head_hash(samples[suspects[at]]);
  });
  suspects = shared_between_splits(samples, [&](std::size_t index) {
    return facts[index].head_hash == 0 ? 0 : facts[index].head_hash + facts[index].file_size;
  });
  for_each_sample(suspects.size(), options, [&](std::size_t at, int /*worker*/) {
    facts[suspects[at]].hash = image_file_hash(samples[suspects[at]]);
  });
}

}  // namespace

std::vector<SampleFacts> scan(const SampleReader& reader, ScanNeeds needs, const ScanOptions& options) {
  if (!needs.any()) return {};
  const std::span<const Sample> samples = reader.dataset.samples;
  Scanner scanner{reader, needs, options.jobs};
  std::vector<SampleFacts> facts(samples.size());
  for_each_sample(samples.size(), options,
                  [&](std::size_t index, int worker) { facts[index] = scanner.scan_sample(samples[index], worker); });
  if (needs.duplicates && !needs.content_hash) hash_possible_duplicates(samples, facts, options);
  return facts;
}

bool is_scan_current(const SampleReader& reader, ScanNeeds needs, const ScanOptions& options,
                     std::span<const SampleFacts> earlier, Shard shard) {
  const std::span<const Sample> samples = reader.dataset.samples;
  if (earlier.size() != samples.size()) return false;
  Scanner scanner{reader, needs, options.jobs};
  std::atomic<bool> is_current = true;
  for_each_sample(samples.size(), options, [&](std::size_t index, int worker) {
    if (!is_current || !is_in_shard(samples[index].name, shard)) return;
    SampleFacts now = scanner.scan_sample(samples[index], worker);
    if (earlier[index].head_hash != 0) now.head_hash = image_head_hash(samples[index]);
    if (earlier[index].hash && !now.hash) now.hash = image_file_hash(samples[index]);
    if (encode_facts({&now, 1}, 0) != encode_facts(earlier.subspan(index, 1), 0)) is_current = false;
  });
  return is_current;
}

}  // namespace augmill
