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
  std::filesystem::path chart;  ///< Where the caller will write a report (.html) or the charts (an image), if at all.
  ReadOptions read;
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

/// Something that is wrong with a dataset, or, as a note, may be.
struct Problem {
  std::string input;  ///< The image, or a label file that has none. Relative to the input folder.
  std::string kind;   ///< The name of a DiagnosticKind.
  std::string message;
  std::string other;  ///< The second image, if it is about two.
};

struct Inspection {
  bool finished = true;  ///< False if `stop` ended it early. It then holds only the format.
  std::string format;    ///< One of `label_formats()`; "mixed" for several; "unknown" if an index is malformed.
  std::int64_t images = 0;
  std::map<std::string, SplitContents> splits;  ///< "train", "val" and "test", as far as there are any.
  std::vector<Problem> problems;                ///< Sorted by input.
  std::vector<Problem> notes;                   ///< Images and classes that are worth a look. Sorted by input.
  std::vector<std::string> warnings;            ///< About how the labels are read.
  std::vector<std::string> notices;             ///< What was found without being told.
  std::vector<std::uint8_t> chart;  ///< The file, if it was asked for. The charts need an image that was read.
  Join joined;
};

/// Decodes every image and reads every label, as a run would. It writes nothing. Throws UsageError.
Inspection inspect(const Input& input, const InspectOptions& options = {});

/// The count of each class over all splits, the most frequent first.
std::vector<std::pair<std::string, std::int64_t>> class_totals(const Inspection& inspection);

}  // namespace augmill
