#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/device.hpp"
#include "augmill/recipe.hpp"

namespace augmill {

/// With `automatic`, a version 2 recipe reads the labels that are there. With version 1, a data.yaml brings its
/// labels, and others that are evidently there earn a warning.
enum class LabelFormat : std::uint8_t { automatic, none, yolo, yolo_obb, coco, voc };

/// The names that `Input::format` and `RunOptions::to` take.
std::vector<std::string_view> label_formats();

/// A second image for each input, such as a target or a depth map. It gets the same geometry, and nothing else.
struct ImagePair {
  std::string name;              ///< Of its folder in the output.
  std::filesystem::path folder;  ///< Its images are named as masks are.
  bool nearest = false;          ///< Never interpolate it.
};

/// What to read.
struct Input {
  std::filesystem::path path;  ///< A folder, one image, or a YOLO data.yaml.
  LabelFormat labels = LabelFormat::automatic;
  std::filesystem::path annotations;      ///< The JSON file of a COCO dataset, or a CSV file.
  std::filesystem::path masks;            ///< A folder of masks, named as the images are.
  bool labels_in_stored_frame = false;    ///< The labels were made without regard to EXIF orientation.
  bool voc_zero_based = false;            ///< VOC boxes count from 0, not 1.
  std::string format;                     ///< One of `label_formats()`, or "auto". If it is given, `labels` is ignored.
  std::string file_column, label_column;  ///< Of a CSV file, where its header does not tell.
  std::string image_suffix, mask_suffix;  ///< What follows the stem that an image and its mask share.
  std::vector<ImagePair> pairs;
};

/// Part `index` of `count`, from 0.
struct Shard {
  int index = 0, count = 1;
  bool operator==(const Shard&) const = default;
};

/// An input that could not be done.
struct Failure {
  std::string input;  ///< Relative to the input folder.
  std::string error;
};

/// Counts of output images.
struct Progress {
  std::int64_t total = 0;
  std::int64_t written = 0;  ///< In a dry run, those that would be.
  std::int64_t skipped = 0;  ///< Already up to date.
  std::int64_t failed = 0;
};

/// The highest `max_pixels` that a run accepts.
inline constexpr std::int64_t highest_max_pixels = 2'000'000'000;

struct RunOptions {
  int jobs = 0;  ///< 0 is one for each CPU that this process may use.
  Device device;
  Shard shard;
  bool overwrite = false;  ///< Allow another recipe than last time, and replace files that augmill did not write.
  bool prune = false;      ///< Delete earlier outputs that this run no longer makes.
  bool dry_run = false;    ///< Read headers and labels, and count, but write nothing.
  bool fail_fast = false;  ///< Stop at the first input that fails.
  std::int64_t max_pixels = default_max_pixels;
  std::int64_t max_memory = 0;  ///< Bytes for the images in progress. 0 is half of what this process may use.
  std::stop_token stop;         ///< Ends the run early and cleanly. Running again finishes it.

  /// The callbacks are optional, and may be called from any thread, but never two at once.
  std::function<void(const Progress&)> on_progress;  ///< About ten times a second.
  std::function<void(const Failure&)> on_failure;
  std::function<void(const std::string&)> on_warning;
  std::function<void(const std::string&)> on_detail;  ///< What becomes of each output, with its Plan.
  std::function<void(const std::string&)> on_notice;  ///< What was found without being told, such as the format.

  std::string to;  ///< One of `label_formats()` to convert to. Without it, the labels keep their format.
};

/// Of objects, or of images where the labels are of whole images.
struct ClassCounts {
  std::int64_t before = 0, after = 0;
};

struct SplitSummary {
  std::int64_t inputs = 0, outputs = 0;
  std::map<std::string, ClassCounts> classes;  ///< Only if the recipe has `classes`, `split`, `tile` or `balance`.
};

struct Summary {
  bool finished = false;  ///< False if `stop` or `fail_fast` ended the run early.
  int jobs = 0;
  std::int64_t inputs = 0, failed_inputs = 0;
  Progress outputs;
  std::int64_t stale = 0;   ///< Files of earlier runs that this one no longer makes, and left in place.
  std::int64_t pruned = 0;  ///< Such files that it deleted.
  double seconds = 0;
  std::map<std::string, double> stage_seconds;    ///< Summed over the jobs: "read", "decode", "warp", ...
  std::map<std::string, std::int64_t> on_device;  ///< Stages that a device ran, by kind.
  std::map<std::string, std::int64_t> on_cpu;     ///< Stages that it left to the CPU, by reason.
  std::map<std::string, std::int64_t> objects;    ///< "read", "written", "dropped", "repaired", and the reasons.
  std::map<std::string, SplitSummary> splits;     ///< "train", "val" and "test", as far as there are any.
  std::map<std::string, std::int64_t> left_out;   ///< Images by "class" or "undersampled", and tiles as "empty_tile".
};

/// Brings the folder `output` up to date with what `recipe` makes of `input`. An input that fails is reported, and
/// the others go on. Throws UsageError before anything is written, or EnvironmentError, which leaves only whole files.
Summary run(const Recipe& recipe, const Input& input, const std::filesystem::path& output,
            const RunOptions& options = {});

}  // namespace augmill
