#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "augmill/run.hpp"

namespace augmill {

inline constexpr int max_preview_copies = 32;

struct PreviewOptions {
  std::filesystem::path file;       ///< Where the caller means to write the sheet. Its extension picks the format.
  std::vector<std::string> images;  ///< The images to show, relative to the input. If empty, `rows` are picked.
  int rows = 5;
  int copies = 4;
  std::optional<int> steps_of_copy;  ///< If set, show this copy of the first image after each step.
  int tile_size = 224;               ///< The longer side of each image on the sheet.
  Device device;
  std::int64_t max_pixels = default_max_pixels;
  std::string to;  ///< Show the labels as this format would hold them.
};

struct PreviewSheet {
  std::vector<std::uint8_t> bytes;  ///< The encoded sheet. It is empty if every image failed.
  std::vector<Failure> failures;
  std::set<std::string> warnings;
};

/// Makes a contact sheet of what a run would write, with the labels drawn on. It writes nothing. Throws UsageError.
PreviewSheet make_preview(const Recipe& recipe, const Input& input, const PreviewOptions& options);

}  // namespace augmill
