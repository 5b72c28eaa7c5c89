#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "augmill/loader.hpp"
#include "loader/batch_pool.hpp"
#include "pipeline/dataset_plan.hpp"
#include "pipeline/output_maker.hpp"

namespace augmill {

// What the epochs of a Loader share. Its members may be called from many threads at once.
class LoaderPlan {
 public:
  // Throws UsageError, or Interrupted.
  LoaderPlan(const Recipe& recipe, Input input, const LoaderOptions& options);

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] const LoaderOptions& options() const { return options_; }  // With `jobs` settled.
  [[nodiscard]] std::int64_t images() const { return images_; }
  [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }
  [[nodiscard]] Loader::Task task() const { return task_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] const std::string& name_of(const OutputId& id) const { return plan_.samples()[id.sample].name; }

  [[nodiscard]] const BatchPool& batch_pool() const { return batch_pool_; }

  // How many outputs are made ahead of the caller.
  [[nodiscard]] std::size_t lead() const;

  // Those of this rank, in order.
  [[nodiscard]] std::vector<OutputId> outputs(int epoch) const;

  struct Made {
    BatchItem item;
    std::vector<std::string> warnings;
  };
  // Gives the pixels to `take`. Throws InputError with the cause.
  Made make(const OutputId& id, OutputMaker& maker, const std::function<void(const Image&)>& take) const;

  // True only the first time.
  bool is_new_warning(const std::string& warning) const;
  [[nodiscard]] std::vector<std::string> warn_of_partners() const { return plan_.warn_of_partners(); }

 private:
  void choose_outputs();
  void describe_labels();

  LoaderOptions options_;
  Recipe recipe_;
  Input input_;
  DatasetPlan plan_;
  std::vector<OutputRange> ranges_;
  std::int64_t images_ = 0;
  std::vector<std::string> classes_, warnings_;
  Loader::Task task_ = Loader::Task::none;
  BatchPool batch_pool_;

  mutable std::mutex mutex_;
  mutable std::set<std::string> given_warnings_;
};

}  // namespace augmill
