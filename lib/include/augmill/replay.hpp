#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "augmill/device.hpp"

namespace augmill {

struct ReplayOptions {
  /// Where the caller will write the result. It must not be an input of the run, or the run's manifest.
  std::filesystem::path file;
  bool steps = false;  ///< Make a sheet of the image after each step instead. The extension of `file` picks its format.
  Device device;
  std::vector<std::filesystem::path> other_inputs;  ///< The further inputs of a run that joined several.
};

struct ReplayedStep {
  std::string op, id;
  std::vector<std::pair<std::string, std::string>> values;  ///< The name of each random value, and the value as JSON.
  int width = 0, height = 0;                                ///< The size of the image after the step.
};

struct Replayed {
  std::vector<std::uint8_t> bytes;
  std::string input, output;  ///< The paths that the manifest records.
  int input_width = 0, input_height = 0;
  std::vector<ReplayedStep> steps;
  std::string note;  ///< A message, if another release made the output and `bytes` differ from its file.
};

/// Recreates the image called `name` in the folder `output`, from that folder's manifest and from the run's original
/// `input`. It writes nothing. Throws UsageError if there is no such output, InputError if its input is gone or has
/// changed, and EnvironmentError if this release made the output but the bytes differ from the recorded ones.
Replayed replay(const std::filesystem::path& output, const std::string& name, const std::filesystem::path& input,
                const ReplayOptions& options = {});

}  // namespace augmill
