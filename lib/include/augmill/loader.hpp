#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "augmill/labels.hpp"
#include "augmill/recipe.hpp"
#include "augmill/run.hpp"

namespace augmill {

struct LoaderOptions {
  std::string split = "train";  ///< "train", "val" or "test".
  int batch_size = 32;
  bool shuffle = true;
  int rank = 0, world_size = 1;  ///< The ranks get disjoint parts of equal length.
  bool drop_last = false;        ///< Leave out a last batch that is not full.
  bool skip_damaged = false;     ///< An image that fails makes its batch shorter, and does not throw.
  int jobs = 0;                  ///< 0 is one for each CPU that this process may use.
  int prefetch = 2;              ///< Batches that are made ahead.
  /// Bytes for files, labels and decoded pixels, which later epochs reuse. It changes no batch. 0 is no cache, and the
  /// default is a quarter of the free memory, divided by `local_world_size`.
  std::optional<std::int64_t> cache;
  int local_world_size = 0;  ///< The ranks on this machine. 0 is `world_size`.
  std::int64_t max_pixels = default_max_pixels;
  std::stop_token stop;  ///< Ends the constructor early, with an EnvironmentError.
};

/// All of one image of a batch but its pixels.
struct BatchItem {
  std::string name;  ///< Relative to the input folder.
  int copy = 0;      ///< The copy of a run that it equals; -1 in a split that is not augmented.
  std::optional<cv::Rect> tile;
  Labels labels;
  std::map<std::string, cv::Mat> pairs;
};

struct Batch {
  /// Of four dimensions, the first for the items, and otherwise as the recipe's `output` says of a .npy. A later
  /// batch reuses the memory once no cv::Mat shares it.
  cv::Mat images;
  std::vector<BatchItem> items;
  std::vector<Failure> skipped;
  std::vector<std::string> warnings;  ///< Each comes once in the life of a Loader.
};

class LoaderPlan;

/// One pass over a split. Its threads run ahead of `next`, and end with it.
class Epoch {
 public:
  Epoch(Epoch&& other) noexcept;
  Epoch& operator=(Epoch&& other) noexcept;
  ~Epoch();

  /// Nothing at the end. Throws InputError, naming the image, if one fails or differs from the others in shape.
  std::optional<Batch> next();

  /// Whether `next` would now return at once.
  [[nodiscard]] bool wait_for(std::chrono::milliseconds time) const;

 private:
  friend class Loader;
  class Prefetcher;
  explicit Epoch(std::unique_ptr<Prefetcher> prefetcher);

  std::unique_ptr<Prefetcher> prefetcher_;
};

/// Feeds a training loop from any dataset that `run` reads, and writes no file. Epoch k shows each image as copy k of a
/// run does. The order depends only on the dataset, the recipe and k.
class Loader {
 public:
  /// Throws UsageError.
  Loader(const Recipe& recipe, const Input& input, const LoaderOptions& options = {});

  /// It may outlive the Loader. Several may run at once.
  [[nodiscard]] Epoch epoch(int number) const;

  /// In one epoch of this rank.
  [[nodiscard]] std::int64_t images() const;
  [[nodiscard]] std::int64_t batches() const;

  /// The names, by index. Empty for YOLO labels without names.
  [[nodiscard]] const std::vector<std::string>& classes() const;

  enum class Task : std::uint8_t { none, one_class, several_classes, objects, masks };
  [[nodiscard]] Task task() const;

  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  std::shared_ptr<const LoaderPlan> plan_;
};

}  // namespace augmill
