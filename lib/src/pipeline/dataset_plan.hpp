#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "dataset/formats.hpp"
#include "ops/needs.hpp"
#include "pipeline/output_id.hpp"
#include "pipeline/partners.hpp"
#include "pipeline/survey.hpp"

namespace augmill {

struct PlannedOutput;
class SampleLabels;

inline constexpr std::int64_t most_cache_bytes = 512 << 20;

struct PlanOptions {
  std::string to;  // The format to convert to, if any.
  Shard shard;
  int jobs = 1;
  std::int64_t max_pixels = default_max_pixels;
  std::stop_token stop;
  std::int64_t cache_bytes = most_cache_bytes;  // For the images that are mixed into others.
  bool in_memory = false;  // No file is written, and the ids of the categories are those that YOLO would have.
};

// All that a recipe makes of a dataset, known before any of it is made: which outputs there are, and where they go.
// That is the same in every shard. Its members may be called from many threads at once.
class DatasetPlan {
 public:
  // The recipe and the input outlive it. Throws UsageError, or Interrupted.
  DatasetPlan(const Recipe& recipe, const Input& input, Dataset dataset, const PlanOptions& options);
  DatasetPlan(const DatasetPlan&) = delete;
  DatasetPlan& operator=(const DatasetPlan&) = delete;
  ~DatasetPlan() = default;

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] const Input& input() const { return input_; }
  [[nodiscard]] const Dataset& dataset() const { return dataset_; }  // With the categories and splits of OUTPUT.
  [[nodiscard]] std::span<const Sample> samples() const { return dataset_.samples; }
  [[nodiscard]] std::span<const OutputRange> outputs() const { return outputs_; }  // In the order of the samples.
  [[nodiscard]] const Writer& writer() const { return *writer_; }

  [[nodiscard]] const PipelineNeeds& needs() const { return needs_; }
  [[nodiscard]] Shard shard() const { return shard_; }
  [[nodiscard]] std::int64_t max_pixels() const { return max_pixels_; }
  [[nodiscard]] const Partners* partners() const { return partners_ ? &*partners_ : nullptr; }  // If the recipe mixes.
  [[nodiscard]] bool weighs_classes() const { return needs_.mixes() && dataset_.info.kind == LabelKind::classes; }

  // Of what decides the labels of every output besides the recipe: the format, and the numbers of the classes.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

  // This shard's `inputs`, its `left_out`, and the classes `before`.
  [[nodiscard]] const Summary& expected() const { return expected_; }
  [[nodiscard]] bool counts_classes() const { return has_dataset_keys(recipe_); }

  [[nodiscard]] bool augments(const Sample& sample) const;

  // Whether the image and its label files are copied byte for byte.
  [[nodiscard]] bool copies(const Sample& sample) const;

  // The objects and classes of a sample, in the categories of OUTPUT. Throws InputError.
  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const;

  // `input` is the shape of the sample's EXIF-oriented image. Without its `labels`, it reads them if steps need them.
  // Throws InputError.
  [[nodiscard]] PlannedOutput plan(const OutputId& id, Shape input, const SampleLabels* labels = nullptr) const;

  // Names the images that were drawn as partners so far, and could not be read.
  [[nodiscard]] std::vector<std::string> warn_of_partners() const;

  // Those of an output, as far as the format of OUTPUT holds them. Throws InputError.
  [[nodiscard]] Annotations annotate(const PlannedOutput& output, const Annotations& of_sample) const;

  [[nodiscard]] std::string image_path(const OutputId& id) const;

  [[nodiscard]] std::string pair_path(const OutputId& id, std::size_t pair) const;

  // The image, then its label files and paired images.
  [[nodiscard]] std::vector<std::string> paths(const OutputId& id) const;

 private:
  static bool has_dataset_keys(const Recipe& recipe) {
    return recipe.classes || recipe.split || recipe.tile || recipe.balance;
  }

  void choose_format(const std::string& to);
  void leave_out_uncopied();
  void prepare_split();
  void map_classes(Survey& survey, const PlanOptions& options);
  void make_writer(const PlanOptions& options);
  void make_room_for_pairs();
  void check_needs();
  void use_mask_colors();
  void choose_carried_files();
  void find_mirrored_outputs(int jobs);
  void count_inputs(std::span<const SurveyedSample> surveyed, Shard shard);

  const Recipe& recipe_;
  const Input& input_;
  Dataset dataset_;
  PipelineNeeds needs_;
  Shard shard_;
  std::int64_t max_pixels_;
  const DatasetFormat* format_ = nullptr;  // Of OUTPUT; null if that mirrors INPUT.
  bool makes_objects_of_masks_ = false;
  std::optional<ClassMap> class_map_;
  std::map<std::string, std::string> errors_;  // What the survey found, by name.
  std::unique_ptr<const Writer> writer_;
  std::optional<Capacity> capacity_;
  std::vector<OutputRange> outputs_;
  std::uint64_t hash_ = 0;
  Summary expected_;

  std::shared_ptr<const MirrorPairs> mirror_pairs_;
  std::shared_ptr<const std::vector<std::string>> mask_names_;
  std::shared_ptr<const MaskColors> mask_colors_;
  std::unique_ptr<SampleCache> cache_;  // If steps need labels.
  std::optional<Partners> partners_;
  std::unordered_map<std::string, std::string> mirrored_;  // Outputs that a mirror takes to another class's folder.
};

}  // namespace augmill
