#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "augmill/options.hpp"
#include "dataset/dataset.hpp"
#include "preview/overlay.hpp"

namespace augmill::preview {

struct Tile {
  cv::Mat3b image;                 // At the size that it is shown.
  std::string title;               // Above it.
  std::vector<std::string> notes;  // Below it, a line each.
  std::vector<NameTag> tags;       // On it.
};

using TileRow = std::vector<Tile>;

// Each row starts with an original, whose first note is its name.
struct Sheet {
  std::string title;
  std::vector<TileRow> rows;
  bool shows_steps = false;  // The one row has steps, not copies.
};

// As an image or as a page, by the file's name.
Bytes encode_sheet(Sheet sheet, const std::filesystem::path& file);

// The name of INPUT's folder, or of the file that stands for it.
std::string page_title(const Input& input);

// Throws UsageError if writing the file would replace an input.
void refuse_input_as_sheet(const std::filesystem::path& file, const Input& input, const Dataset& dataset);

// Returns nothing for a page. Throws UsageError unless the file is named for a format.
std::optional<WriteOptions> options_for_sheet(const std::filesystem::path& file);

}  // namespace augmill::preview
