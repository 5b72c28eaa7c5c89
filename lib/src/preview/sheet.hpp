#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <vector>

#include "augmill/options.hpp"
#include "dataset/dataset.hpp"

namespace augmill::preview {

struct Tile {
  cv::Mat3b image;                 // At the size that it is shown.
  std::string title;               // Above it.
  std::vector<std::string> notes;  // Below it, a line each.
};

using TileRow = std::vector<Tile>;

// Lays the tiles out as a table, with columns of at least `least_width`.
cv::Mat3b lay_out(std::span<const TileRow> rows, int least_width);

// Throws UsageError if writing the file would replace an input.
void refuse_input_as_sheet(const std::filesystem::path& file, const Input& input, const Dataset& dataset);

// Throws UsageError unless the file is named for a format.
WriteOptions options_for_sheet(const std::filesystem::path& file);

}  // namespace augmill::preview
