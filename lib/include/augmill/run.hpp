#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/device.hpp"
#include "augmill/input.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

/// Part `index` of `count`, counted from 0.
struct Shard {
  int index = 0, count = 1;
  bool operator==(const Shard&) const = default;
};

/// An input that could not be processed.
struct Failure {
  std::string input;  ///< Relative to the input folder.
  std::string error;
};

/// Counts of output images.
struct Progress {
  std::int64_t total = 0;
  std::int64_t written = 0;  ///< In a dry run, this counts the images that would be written.
  std::int64_t skipped = 0;  ///< The images that were already up to date.
  std::int64_t failed = 0;
};

/// The highest `max_pixels` that a run accepts.
inline constexpr std::int64_t highest_max_pixels = 2'000'000'000;

/// The samples in each tar of a WebDataset, unless `tar_size` says otherwise.
inline constexpr int default_tar_size = 1000;

struct RunOptions {
  int jobs = 0;  ///< The number of threads. 0 means one per CPU that this process may use.
  Device device;
  Shard shard;
  bool overwrite = false;  ///< Accept a changed recipe or dataset, and replace files that augmill did not write.
  /// Whether to delete earlier outputs that this run no longer makes. Edited files always stay. By default they are
  /// deleted, but the run is refused if more than ten inputs, and more than a tenth of all inputs, are gone.
  std::optional<bool> prune;
  bool dry_run = false;    ///< Read headers and labels, and count, but write nothing.
  bool fail_fast = false;  ///< Stop at the first input that fails.
  std::int64_t max_pixels = default_max_pixels;
  std::int64_t max_memory = 0;  ///< Bytes for the images in progress. 0 is half of what this process may use.
  std::stop_token stop;         ///< Ends the run early and cleanly. Running again finishes it.

  /// The callbacks are optional, and may be called from any thread, but never two at once.
  std::function<void(const Progress&)> on_progress;  ///< About ten times a second.
  std::function<void(const Failure&)> on_failure;
  std::function<void(const std::string&)> on_warning;
  std::function<void(const std::string&)> on_detail;  ///< Reports the status and the steps of each output.
  std::function<void(const std::string&)> on_notice;  ///< Reports what was detected, such as the format.

  std::string to;               ///< One of `label_formats()` to convert to. Without it, the labels keep their format.
  bool scan_only = false;       ///< Scan all inputs and store what the shards need in the output, but make no image.
  std::optional<int> tar_size;  ///< The samples in each tar. Only for an output that is a WebDataset.
};

/// These count objects, or images if the labels are classes of whole images.
struct ClassCounts {
  std::int64_t before = 0, after = 0;
};

struct SplitSummary {
  std::int64_t inputs = 0, outputs = 0;
  std::map<std::string, ClassCounts> classes;  ///< Only if the recipe has `classes`, `split`, `tile` or `balance`.
};

/// The datasets that were joined, and which of them have each class. Both lists are empty for a single dataset.
struct Join {
  struct Dataset {
    std::string name;    ///< The names of its images start with this folder.
    std::string format;  ///< One of `label_formats()`.
    std::int64_t images = 0;
  };
  struct Class {
    std::string name;
    std::vector<std::string> inputs;  ///< The names of the datasets.
  };
  std::vector<Dataset> inputs;
  std::vector<Class> classes;  ///< In the order of their ids.
};

struct Summary {
  bool finished = false;  ///< False if `stop` or `fail_fast` ended the run early.
  int jobs = 0;
  std::int64_t inputs = 0, failed_inputs = 0;
  Progress outputs;
  std::int64_t stale = 0;   ///< Files of earlier runs that this one no longer makes, and left in place.
  std::int64_t pruned = 0;  ///< Files of earlier runs that this one no longer makes, and deleted.
  double seconds = 0;
  std::map<std::string, double> stage_seconds;    ///< Summed over the jobs: "read", "decode", "warp", ...
  std::map<std::string, std::int64_t> on_device;  ///< Stages that a device ran, by kind.
  std::map<std::string, std::int64_t> on_cpu;     ///< Stages that a device left to the CPU, by reason.
  std::map<std::string, std::int64_t> objects;    ///< "read", "written", "dropped", "repaired", and the reasons.
  std::map<std::string, SplitSummary> splits;     ///< Whichever of "train", "val" and "test" exist.
  std::map<std::string, std::int64_t> left_out;   ///< By reason: "class", "duplicate", "undersampled", "empty_tile".
  std::int64_t edited = 0;  ///< Stale files that stay because they were edited. Each goes to `on_failure`.
  Join joined;
};

/// Applies `recipe` to `input`, and brings the folder `output` up to date. An input that fails is reported, and the run
/// continues. Throws UsageError before anything is written, or EnvironmentError, which leaves no partial file.
Summary run(const Recipe& recipe, const Input& input, const std::filesystem::path& output,
            const RunOptions& options = {});

}  // namespace augmill
