#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "augmill/options.hpp"
#include "augmill/run.hpp"

namespace augmill {

struct InspectOptions {
  std::filesystem::path chart;  ///< Where the caller means to write the charts, if at all. It picks their format.
  ReadOptions read{.depth = BitDepth::keep};
  int jobs = 0;  ///< 0 is one for each CPU that this process may use.
  std::int64_t max_pixels = default_max_pixels;
  std::stop_token stop;                              ///< Ends the work early.
  std::function<void(const Progress&)> on_progress;  ///< On the caller's thread. `written` counts the images read.
};

struct SplitContents {
  std::int64_t images = 0, objects = 0;
  /// Objects; or images, where the labels are masks or of whole images. Only the classes that occur.
  std::map<std::string, std::int64_t> classes;
};

/// Something that is wrong with a dataset.
struct Problem {
  std::string input;  ///< The image, or a label file that has none. Relative to the input folder.
  /// "unreadable_image", "malformed_label", "unpaired_label", "unnamed_class", "duplicate" or "same_source".
  std::string kind;
  std::string message;
};

struct Inspection {
  bool finished = true;  ///< False if `stop` ended it early. It then holds only the format.
  std::string format;    ///< One of `label_formats()`, or "unknown" if the dataset's own index is malformed.
  std::int64_t images = 0;
  std::map<std::string, SplitContents> splits;  ///< "train", "val" and "test", as far as there are any.
  std::vector<Problem> problems;                ///< Sorted by input.
  std::vector<std::string> warnings;            ///< What may well be meant.
  std::vector<std::string> notices;             ///< What was found without being told.
  std::vector<std::uint8_t> chart;              ///< The file, if it was asked for and an image was read.
};

/// Decodes every image and reads every label, as a version 2 recipe would. It writes nothing. Throws UsageError.
Inspection inspect(const Input& input, const InspectOptions& options = {});

/// The count of each class over all splits, the most frequent first.
std::vector<std::pair<std::string, std::int64_t>> class_totals(const Inspection& inspection);

}  // namespace augmill
