#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "augmill/device.hpp"

namespace augmill {

struct ReplayOptions {
  /// Where the caller means to write the result, which is refused if it is an input of the run, or its manifest.
  std::filesystem::path file;
  bool steps = false;  ///< Make a sheet of the image after each step instead, in the format that `file` is named for.
  Device device;
  std::vector<std::filesystem::path> other_inputs;  ///< The further inputs of a run that joined several.
};

struct ReplayedStep {
  std::string op, id;
  std::vector<std::pair<std::string, std::string>> values;  ///< Those that were drawn: a name, and JSON.
  int width = 0, height = 0;                                ///< Of the image after it.
};

struct Replayed {
  std::vector<std::uint8_t> bytes;
  std::string input, output;  ///< As the manifest names them.
  int input_width = 0, input_height = 0;
  std::vector<ReplayedStep> steps;
  std::string note;  ///< Not empty if another release made the output, and `bytes` differ from its file.
};

/// Makes the image called `name` in the folder `output` again, from its manifest and from what the run was given as
/// `input`. It writes nothing. Throws UsageError if there is no such output, InputError if its input is gone or has
/// changed, and EnvironmentError if this release made the output but the bytes differ from the recorded ones.
Replayed replay(const std::filesystem::path& output, const std::string& name, const std::filesystem::path& input,
                const ReplayOptions& options = {});

}  // namespace augmill
