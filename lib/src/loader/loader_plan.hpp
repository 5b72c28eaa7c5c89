#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "augmill/loader.hpp"
#include "loader/batch_pool.hpp"
#include "loader/sequence_items.hpp"
#include "pipeline/dataset_plan.hpp"
#include "pipeline/output_maker.hpp"

namespace augmill {

// What the ranks and the epochs of a Loader share. Its members may be called from many threads at once.
class LoaderPlan {
 public:
  // Throws UsageError, or Interrupted.
  LoaderPlan(const Recipe& recipe, Input input, const LoaderOptions& options);
  LoaderPlan(const Recipe& recipe, SampleSequence sequence, const LoaderOptions& options);

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  [[nodiscard]] const LoaderOptions& options() const { return options_; }  // With `shuffle` settled.
  [[nodiscard]] int most_jobs() const { return most_jobs_; }
  [[nodiscard]] bool is_held_out() const { return split_ != Split::train; }
  [[nodiscard]] std::int64_t total_images() const { return ranges_.back().first_index + ranges_.back().size(); }
  [[nodiscard]] std::uint64_t dataset_hash() const { return dataset_hash_; }
  [[nodiscard]] std::size_t keypoints() const { return keypoints_; }
  [[nodiscard]] const std::shared_ptr<SequenceItems>& sequence() const { return sequence_; }  // Null for files.
  [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }
  [[nodiscard]] Loader::Task task() const { return task_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return plan_.dataset().warnings; }

  // How messages name the dataset, and an image.
  [[nodiscard]] std::string source_name() const { return sequence_ ? "the sequence" : input_.path.native(); }
  [[nodiscard]] std::string name_of(const OutputId& id) const;

  [[nodiscard]] const BatchPool& batch_pool() const { return batch_pool_; }

  // How many outputs are made ahead of the caller.
  [[nodiscard]] std::size_t lead(int jobs) const;

  // The default cache is divided among this many processes, unless it has begun to fill.
  void share_cache(std::int64_t processes) const { cache_sharers_ = processes; }

  // Those of all ranks, in order.
  [[nodiscard]] std::vector<OutputId> outputs(int epoch) const;
  // By its place before shuffling.
  [[nodiscard]] OutputId output_at(std::int64_t index, int epoch) const;

  // Throws Interrupted.
  [[nodiscard]] std::vector<BatchItem> read_labels(const std::stop_token& stop) const;

  struct Made {
    BatchItem item;
    std::vector<std::string> warnings;
  };
  // Gives the pixels to `take`. Throws InputError with the cause, or Interrupted.
  Made make(const OutputId& id, OutputMaker& maker, const std::function<void(const Image&)>& take) const;

  // True only the first time.
  bool is_new_warning(const std::string& warning) const;
  [[nodiscard]] std::vector<std::string> warn_of_partners() const { return plan_.warn_of_partners(); }

 private:
  LoaderPlan(const Recipe& recipe, Input input, std::shared_ptr<SequenceItems> sequence, const LoaderOptions& options);
  [[nodiscard]] DatasetPlan plan_arrays() const;
  [[nodiscard]] CacheLimits cache_limits() const;
  void choose_outputs();
  void describe_labels();

  LoaderOptions options_;
  Split split_;
  int most_jobs_;
  Recipe recipe_;
  Input input_;
  std::shared_ptr<SequenceItems> sequence_;
  mutable std::atomic<std::int64_t> cache_sharers_ = 1;
  DatasetPlan plan_;
  std::vector<OutputRange> ranges_;  // Of the split, within which their `first_index` counts. Never empty.
  std::uint64_t dataset_hash_ = 0;
  std::vector<std::string> classes_;
  std::size_t keypoints_ = 0;
  Loader::Task task_ = Loader::Task::none;
  BatchPool batch_pool_;

  mutable std::mutex mutex_;
  mutable std::set<std::string> given_warnings_;
};

}  // namespace augmill
