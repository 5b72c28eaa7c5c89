#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "dataset/writer.hpp"
#include "pipeline/output_id.hpp"

namespace augmill {

struct PlanOptions {
  Shard shard;
};

// All that a recipe makes of a dataset, known before any of it is made: which outputs there are, and where they go.
// It is the same in every shard. Its members may be called from many threads at once.
class DatasetPlan {
 public:
  // The recipe and the input outlive it. Throws UsageError.
  DatasetPlan(const Recipe& recipe, const Input& input, Dataset dataset, const PlanOptions& options);
  DatasetPlan(const DatasetPlan&) = delete;
  DatasetPlan& operator=(const DatasetPlan&) = delete;
  ~DatasetPlan() = default;

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] const Input& input() const { return input_; }
  [[nodiscard]] const Dataset& dataset() const { return dataset_; }
  [[nodiscard]] std::span<const Sample> samples() const { return dataset_.samples; }
  [[nodiscard]] std::span<const OutputRange> outputs() const { return outputs_; }  // In the order of the samples.
  [[nodiscard]] const Writer& writer() const { return *writer_; }

  [[nodiscard]] bool augments(const Sample& sample) const;

  // Whether the image and its label files are copied byte for byte.
  [[nodiscard]] bool copies(const Sample& sample) const;

  // The objects and classes of a sample. Throws InputError.
  [[nodiscard]] Annotations read(const Sample& sample, const EncodedImage& image) const;

  [[nodiscard]] std::string image_path(const OutputId& id) const;

  // The image, then its label files.
  [[nodiscard]] std::vector<std::string> paths(const OutputId& id) const;

 private:
  void keep_copied_sidecars();
  void list_outputs();

  const Recipe& recipe_;
  const Input& input_;
  Dataset dataset_;
  std::unique_ptr<const Writer> writer_;
  std::vector<OutputRange> outputs_;
};

}  // namespace augmill
