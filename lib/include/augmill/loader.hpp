#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "augmill/labels.hpp"
#include "augmill/recipe.hpp"
#include "augmill/run.hpp"

namespace augmill {

/// The form of the masks of an image's objects. An object without a polygon fills its box.
enum class ObjectMasks : std::uint8_t {
  none,
  binary,  ///< A mask of 0 and 1 for each object.
  index,   ///< One mask, in which i + 1 is object i. The objects are sorted by falling area, so small ones lie on top.
};

struct LoaderOptions {
  std::string split = "train";  ///< "train", "val" or "test".
  int batch_size = 32;
  std::optional<bool> shuffle;  ///< By default, only "train" is shuffled.
  /// The ranks get disjoint parts. The parts of "train" have equal lengths. The parts of other splits cover every
  /// image.
  int rank = 0, world_size = 1;
  bool drop_last = false;  ///< Leave out a last batch that is not full.
  /// An image that fails makes its batch shorter, and does not throw. With several ranks, a batch of "train" that
  /// loses all its images is filled with other images.
  bool skip_damaged = false;
  int jobs = 0;      ///< The number of threads. 0 means this process's CPUs divided by `local_world_size`.
  int prefetch = 2;  ///< The number of batches that are made in advance.
  /// Bytes for files, labels and decoded pixels, which later epochs reuse. It changes no batch. 0 is no cache, and the
  /// default is a quarter of the free memory, divided by `local_world_size`, or else by `world_size`.
  std::optional<std::int64_t> cache;
  int local_world_size = 0;  ///< The ranks on this machine, or 0 if that is not known.
  std::int64_t max_pixels = default_max_pixels;
  std::stop_token stop;  ///< Ends the constructor early, with an EnvironmentError.
  ObjectMasks object_masks = ObjectMasks::none;
  int mask_stride = 1;  ///< The sides of object masks are those of the image divided by this, and rounded up.
  bool crowds = true;   ///< If false, crowd objects are left out.
};

/// Everything about one image of a batch, except its pixels.
struct BatchItem {
  std::string name;  ///< Relative to the input folder.
  int copy = 0;      ///< The copy of a run that it equals; -1 in a split that is not augmented.
  std::optional<cv::Rect> tile;
  Labels labels;
  std::map<std::string, cv::Mat> pairs;
  cv::Size size;  ///< Of the EXIF-oriented image in its file.
  /// Binary masks have three dimensions, the first for the objects. An index mask is 8-bit, or 32-bit past 255 objects.
  cv::Mat object_masks;
};

struct Batch {
  /// The pixels, in four dimensions. The first counts the items, and the recipe's `output` sets the others, as for a
  /// .npy file. A later batch reuses the memory once no cv::Mat shares it.
  cv::Mat images;
  std::vector<BatchItem> items;
  std::vector<Failure> skipped;
  std::vector<std::string> warnings;  ///< A Loader reports each warning only once.
};

class LoaderPlan;
class Prefetcher;
struct SampleSequence;

/// One pass over a split. Its threads run ahead of `next`, and end with it.
class Epoch {
 public:
  Epoch(Epoch&& other) noexcept;
  Epoch& operator=(Epoch&& other) noexcept;
  ~Epoch();

  /// Returns the next batch, or nothing at the end. Throws InputError if an image fails or has a different shape.
  std::optional<Batch> next();

  /// Waits for up to `time`, and returns whether `next` would now return at once.
  [[nodiscard]] bool wait_for(std::chrono::milliseconds time) const;

 private:
  friend class Loader;
  explicit Epoch(std::unique_ptr<Prefetcher> prefetcher);

  std::unique_ptr<Prefetcher> prefetcher_;
};

/// Feeds a training loop from any dataset that `run` reads, and writes no file. Epoch k shows each image as copy k of a
/// run does. The order depends only on the dataset, the recipe and k.
class Loader {
 public:
  /// Throws UsageError.
  Loader(const Recipe& recipe, const Input& input, const LoaderOptions& options = {});

  /// The sequence is the split that the options name, unless the recipe has `split`. See sequence.hpp.
  Loader(const Recipe& recipe, SampleSequence sequence, const LoaderOptions& options = {});

  /// This loader for another rank. The two share the dataset and the cache. Throws UsageError.
  [[nodiscard]] Loader for_rank(int rank, int world_size, int local_world_size = 0) const;

  /// The batches `start`, `start + step` and so on of an epoch. The other batches are not made. The default threads and
  /// cache are divided by `step`. The result may outlive the Loader, and several may run at once.
  [[nodiscard]] Epoch epoch(int number, std::int64_t start = 0, int step = 1) const;

  /// One batch of chosen images, as an epoch shows them. The indexes are in the dataset's order, below `total_images`.
  [[nodiscard]] Epoch select(std::span<const std::int64_t> indexes, int epoch = 0) const;

  /// The labels of each readable image of the split, before any step, and without masks and pairs.
  [[nodiscard]] std::vector<BatchItem> read_labels(const std::stop_token& stop = {}) const;

  /// These count one epoch of this rank.
  [[nodiscard]] std::int64_t images() const;
  [[nodiscard]] std::int64_t batches() const;

  /// The number of images in the split, over all ranks. Each tile and each repeat of `balance` counts.
  [[nodiscard]] std::int64_t total_images() const;

  /// Hashes that detect a change between saving a position and resuming from it. That of the dataset covers the
  /// names of the split's images, the classes, and for files the start of the first image.
  [[nodiscard]] std::uint64_t dataset_hash() const;
  [[nodiscard]] std::uint64_t recipe_hash() const;

  /// The class names, by index. The list is empty for YOLO labels without names.
  [[nodiscard]] const std::vector<std::string>& classes() const;

  /// The most keypoints that an object of any class has.
  [[nodiscard]] std::size_t keypoints() const;

  enum class Task : std::uint8_t { none, one_class, several_classes, objects, masks };
  [[nodiscard]] Task task() const;

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Loader(std::shared_ptr<const LoaderPlan> plan, const LoaderOptions& ranks);
  [[nodiscard]] int share_machine(int workers) const;

  std::shared_ptr<const LoaderPlan> plan_;
  int world_size_, local_world_size_;
  std::int64_t first_ = 0, images_ = 0;  // This rank's part of each epoch.
  std::vector<std::string> warnings_;
};

}  // namespace augmill
