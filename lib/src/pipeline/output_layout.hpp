#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "dataset/formats.hpp"
#include "pipeline/dataset_plan.hpp"

namespace augmill {

// A DatasetPlan as files: the format of OUTPUT, and the path of each file in it. It is the same in every shard, but for
// the names of the indexes. Its members may be called from many threads at once.
class OutputLayout {
 public:
  // `to` is the format to convert to, or empty. Throws as plan_dataset does.
  OutputLayout(const Recipe& recipe, const Input& input, Dataset dataset, const std::string& to,
               const PlanOptions& options);

  [[nodiscard]] const DatasetPlan& plan() const { return plan_; }
  [[nodiscard]] const Recipe& given_recipe() const { return given_recipe_; }  // The plan's may name an image format.
  [[nodiscard]] bool has_tars() const { return standard_ != nullptr && standard_->has_tars; }
  [[nodiscard]] const Writer& writer() const { return *writer_; }
  [[nodiscard]] Shard shard() const { return shard_; }
  [[nodiscard]] bool numbers_records() const { return target_.numbers_records; }

  // Of what decides the labels of every output besides the recipe: the format, and the ids of the classes.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

  // The labels of an output, as far as the format of OUTPUT holds them. Throws InputError.
  [[nodiscard]] Annotations annotate(const PlannedOutput& output, const Annotations& of_sample) const;

  [[nodiscard]] std::string image_path(const OutputId& id) const;
  [[nodiscard]] std::string pair_path(const OutputId& id, std::size_t pair) const;

  // The image, then its label files and paired images.
  [[nodiscard]] std::vector<std::string> paths(const OutputId& id) const;

 private:
  // The format that OUTPUT has, in whichever layout.
  [[nodiscard]] const DatasetFormat& format() const;

  void choose_one_image_format();
  void make_room_for_pairs(Sample& sample) const;
  void find_mirrored_outputs(int jobs);
  void choose_carried_files();
  void add_missing_class_folders();
  void warn_of_consumers();

  const DatasetFormat* standard_;  // The format whose standard layout OUTPUT has. Null if it has INPUT's layout.
  LabelTarget target_;
  const Recipe& given_recipe_;
  Recipe recipe_;
  DatasetPlan plan_;
  Shard shard_;
  std::uint64_t hash_;
  std::unique_ptr<const Writer> writer_;
  std::optional<Capacity> capacity_;
  std::unordered_map<std::string, std::string> mirrored_;  // Outputs that a mirror takes to another class's folder.
};

}  // namespace augmill
