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
  std::filesystem::path chart;  ///< Where the caller will write a report (.html) or the charts (an image), if anywhere.
  ReadOptions read;
  int jobs = 0;  ///< The number of threads. 0 means one per CPU that this process may use.
  std::int64_t max_pixels = default_max_pixels;
  std::stop_token stop;                              ///< Ends the work early.
  std::function<void(const Progress&)> on_progress;  ///< Runs on the caller's thread. `written` counts images read.
};

struct SplitContents {
  std::int64_t images = 0, objects = 0;
  /// The number of objects of each class that occurs. For masks and for classes of whole images, it counts images.
  std::map<std::string, std::int64_t> classes;
};

/// Something that is wrong with a dataset. In `Inspection::notes`, it is something that may be wrong.
struct Problem {
  std::string input;  ///< The image, or a label file that has no image, relative to the input folder.
  std::string kind;   ///< The name of a DiagnosticKind.
  std::string message;
  std::string other;  ///< The second image, if the problem concerns two.
};

struct Inspection {
  bool finished = true;  ///< False if `stop` ended the work early. Only `format` is then set.
  std::string format;    ///< One of `label_formats()`; "mixed" for several; "unknown" if an index is malformed.
  std::int64_t images = 0;
  std::map<std::string, SplitContents> splits;  ///< Whichever of "train", "val" and "test" exist.
  std::vector<Problem> problems;                ///< Sorted by input.
  std::vector<Problem> notes;                   ///< Images and classes that are worth a look. Sorted by input.
  std::vector<std::string> warnings;            ///< Warnings about how the labels are read.
  std::vector<std::string> notices;             ///< What was detected automatically, such as the format.
  std::vector<std::uint8_t> chart;  ///< The bytes for `InspectOptions::chart`. Charts need one readable image.
  Join joined;
};

/// Decodes every image and reads every label, as a run would. It writes nothing. Throws UsageError.
Inspection inspect(const Input& input, const InspectOptions& options = {});

/// Returns the count of each class over all splits, the most frequent first.
std::vector<std::pair<std::string, std::int64_t>> class_totals(const Inspection& inspection);

}  // namespace augmill
