#pragma once

#include <optional>
#include <set>
#include <string>

#include "dataset/dataset.hpp"

namespace augmill {

// What `--labels auto` does: the call that reads the labels that are there, with a notice of what they are, or a
// warning of those that it cannot reach. Throws UsageError if several formats fit.
struct DetectedInput {
  Input input;
  std::string notice;
  std::optional<std::string> warning;
  std::set<std::string> left_behind;  // The formats that the warning names.
};
DetectedInput detect_format(const Input& input, const Listing& listing);

// For a message that the format asked for is not there: a line for each that is. Empty if that one is among them.
std::string hint_of_other_formats(const Input& input, const Listing& listing);

// A warning about labels that are evidently there, but were not asked for.
DetectedInput warn_of_unasked(const ReadRequest& request);

}  // namespace augmill
