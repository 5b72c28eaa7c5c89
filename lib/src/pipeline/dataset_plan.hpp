#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ops/needs.hpp"
#include "pipeline/output_maker.hpp"
#include "pipeline/partners.hpp"
#include "pipeline/scan.hpp"

namespace augmill {

// What the consumer of a plan needs of the labels.
struct LabelTarget {
  bool renumbers = false;           // Classes get new ids, even if the recipe has no `classes`.
  std::optional<int> first_id = 0;  // Of the new ids. Nothing keeps those of INPUT.
  bool needs_objects = false;       // Masks that come alone become objects.
  bool numbers_records = false;     // Annotations get ids that run over all outputs.
  bool converts = false;            // The labels get another form, so what the values of masks mean must be certain.
  bool needs_class_ids = false;     // Masks that come alone get the ids of their classes as their values.
  bool drops_void_classes = false;  // LabelMe's __ignore__ and _background_ are no classes.
  bool writes_files = true;
  bool needs_contents = false;  // DatasetInfo::contents has to say what the objects hold.
};

// For labels that become arrays in memory. Classes have the ids that YOLO would give them.
LabelTarget array_target(const DatasetInfo& info);

struct PlanOptions {
  Shard shard;
  int jobs = 1;
  std::int64_t max_pixels = default_max_pixels;
  std::stop_token stop;
  CacheLimits cache;
  // Shards replace this, to share one scan.
  std::function<std::vector<SampleFacts>(const SampleReader&, ScanNeeds, const ScanOptions&)> scan = augmill::scan;
};

// What became of the inputs when the plan was made.
struct InputTally {
  std::vector<std::uint64_t> names;  // The sorted hashes of the names of all inputs, also of those that are skipped.
  Summary expected;                  // This shard's `inputs`, its `left_out`, and the classes `before`.
};

// All that a recipe makes of a dataset, known before any of it is made: which outputs there are, and how each is drawn.
// It is the same in every shard. Its const members may be called from many threads at once.
class DatasetPlan {
 public:
  DatasetPlan(SampleReader reader, std::span<const SampleFacts> facts, std::vector<OutputRange> outputs,
              InputTally tally, CacheLimits cache);
  DatasetPlan(const DatasetPlan&) = delete;
  DatasetPlan& operator=(const DatasetPlan&) = delete;
  ~DatasetPlan() = default;

  [[nodiscard]] const SampleReader& reader() const { return reader_; }
  [[nodiscard]] const Recipe& recipe() const { return reader_.recipe; }
  [[nodiscard]] const Input& input() const { return reader_.input; }
  [[nodiscard]] const Dataset& dataset() const { return reader_.dataset; }  // With OUTPUT's categories and splits.
  [[nodiscard]] Dataset& dataset() { return reader_.dataset; }
  [[nodiscard]] std::span<const Sample> samples() const { return dataset().samples; }
  [[nodiscard]] std::span<const OutputRange> outputs() const { return outputs_; }  // In the order of the samples.

  [[nodiscard]] const PipelineNeeds& needs() const { return needs_; }
  [[nodiscard]] const Partners* partners() const { return partners_ ? &*partners_ : nullptr; }  // If the recipe mixes.
  [[nodiscard]] bool weighs_classes() const {
    return !dataset().info.contents.empty() && dataset().info.contents.begin()->second.weights;
  }
  [[nodiscard]] bool augments(const Sample& sample) const { return reader_.augments(sample); }
  [[nodiscard]] bool mixes(const Sample& sample) const { return needs_.mixes() && augments(sample); }

  [[nodiscard]] const Summary& expected() const { return tally_.expected; }
  [[nodiscard]] bool counts_classes() const;

  // Whether INPUT has an image of this name, even one that the plan skips.
  [[nodiscard]] bool has_input(std::string_view name) const;

  // The sample of an output. It may come from the cache. Throws InputError.
  [[nodiscard]] std::shared_ptr<const LoadedSample> load(const OutputId& id) const;

  // Draws an output. Throws InputError. A replay says whether the run made borders constant.
  [[nodiscard]] PlannedOutput plan(const OutputId& id, const std::shared_ptr<const LoadedSample>& loaded,
                                   std::optional<bool> constant_borders = {}) const;

  // The same from the shape of the EXIF-oriented image. The sample is loaded only if steps need its labels, so
  // the borders may differ from those of the output.
  [[nodiscard]] PlannedOutput plan(const OutputId& id, Shape input) const;

  // The labels of an output, from those of its sample. Throws InputError.
  [[nodiscard]] Annotations annotate(const PlannedOutput& output, const Annotations& of_sample) const;

  // Names the images that were drawn as partners so far, and could not be read.
  [[nodiscard]] std::vector<std::string> warn_of_partners() const;

 private:
  SampleReader reader_;
  PipelineNeeds needs_;
  std::vector<OutputRange> outputs_;
  InputTally tally_;
  SampleCache cache_;
  std::optional<Partners> partners_;
};

// Whether the recipe has keys that look at the dataset as a whole.
inline bool has_dataset_keys(const Recipe& recipe) {
  return !recipe.exclude.empty() || recipe.classes || recipe.split || recipe.tile || recipe.balance;
}

// The recipe and the input outlive the result. Throws UsageError, or Interrupted.
DatasetPlan plan_dataset(const Recipe& recipe, const Input& input, Dataset dataset, LabelTarget target,
                         const PlanOptions& options);

}  // namespace augmill
