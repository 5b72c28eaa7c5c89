#include "preview/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "augmill/error.hpp"
#include "preview/paint.hpp"
#include "util/paths.hpp"

namespace augmill::preview {
namespace {

constexpr Color paper{22, 25, 31}, title_color{236, 239, 244}, note_color{150, 160, 176};
constexpr int sheet_margin = 20, tile_gap = 10, title_height = 24, note_height = 16;
constexpr double title_capital = 10.5, note_capital = 8.5;

struct RowHeights {
  int title = 0, image = 0, notes = 0;
  [[nodiscard]] int total() const { return title + image + notes; }
};

// A title needs more air above it than an image does.
int gap_before(const TileRow& row) { return row.front().title.empty() ? tile_gap : 2 * tile_gap; }

RowHeights heights_of(const TileRow& row) {
  RowHeights heights;
  for (const Tile& tile : row) {
    if (!tile.title.empty()) heights.title = title_height;
    heights.image = std::max(heights.image, tile.image.rows);
    if (!tile.notes.empty())
      heights.notes = std::max(heights.notes, 2 + note_height * static_cast<int>(tile.notes.size()));
  }
  return heights;
}

void round_corners(cv::Mat3b image) {
  const int radius = std::min({5, image.cols / 4, image.rows / 4});
  for (int y = 0; y < radius; ++y)
    for (int x = 0; x < radius; ++x) {
      const double outside = std::clamp(std::hypot(radius - x - 0.5, radius - y - 0.5) - radius + 0.5, 0.0, 1.0);
      for (const int row : {y, image.rows - 1 - y})
        for (const int column : {x, image.cols - 1 - x}) blend(image(row, column), paper, outside);
    }
}

// The words may run on to the right, as far as `room`.
void place_tile(const Tile& tile, const RowHeights& heights, cv::Rect cell, int room, cv::Mat3b& sheet) {
  const cv::Point corner{cell.x + (cell.width - tile.image.cols) / 2,
                         cell.y + heights.title + (heights.image - tile.image.rows) / 2};
  const cv::Mat3b place = sheet(cv::Rect{corner, tile.image.size()});
  if (!place.empty()) tile.image.copyTo(place);
  round_corners(place);

  const double left = cell.x + 1;
  write_text(sheet, shortened(tile.title, title_capital, cell.width), {left, cell.y + title_height - 10.0},
             title_capital, title_color);
  for (double baseline = corner.y + tile.image.rows; const std::string& note : tile.notes)
    write_text(sheet, shortened(note, note_capital, room), {left, baseline += note_height}, note_capital, note_color);
}

}  // namespace

cv::Mat3b lay_out(std::span<const TileRow> rows, int least_width) {
  std::vector<int> widths;
  const int top = sheet_margin - gap_before(rows.front());
  int height = top + sheet_margin;
  for (const TileRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()), least_width);
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].image.cols);
    height += gap_before(row) + heights_of(row).total();
  }
  const int width =
      std::accumulate(widths.begin(), widths.end(), 2 * sheet_margin + tile_gap * static_cast<int>(widths.size() - 1));

  cv::Mat3b sheet(height, width, cv::Vec3b{paper.data()});
  for (int y = top; const TileRow& row : rows) {
    y += gap_before(row);
    const RowHeights heights = heights_of(row);
    int x = sheet_margin;
    for (std::size_t column = 0; column < row.size(); x += widths[column++] + tile_gap) {
      const bool last_with_notes = std::all_of(row.begin() + static_cast<int>(column) + 1, row.end(),
                                               [](const Tile& tile) { return tile.notes.empty(); });
      place_tile(row[column], heights, {x, y, widths[column], heights.total()},
                 last_with_notes ? width - sheet_margin - x : widths[column], sheet);
    }
    y += heights.total();
  }
  return sheet;
}

void refuse_input_as_sheet(const std::filesystem::path& file, const Input& input, const Dataset& dataset) {
  std::error_code error;
  if (!std::filesystem::exists(file, error)) return;
  const auto holds_it = [&](const std::filesystem::path& folder) {
    return !folder.empty() && is_within(resolved(file), resolved(folder));
  };
  const auto is_it = [&](const Sample& sample) {
    return sample.name.ends_with(file.filename().native()) && std::filesystem::equivalent(sample.file, file, error);
  };
  if (holds_it(input.path) || holds_it(input.masks) || std::ranges::any_of(input.pairs, holds_it, &ImagePair::folder) ||
      std::ranges::any_of(dataset.samples, is_it))
    throw UsageError{
        fmt::format("{}: is among the inputs, and is never replaced\n  write the sheet outside INPUT", file.native())};
}

WriteOptions options_for_sheet(const std::filesystem::path& file) {
  const auto format = format_by_name(file.native());
  if (!has_web_format(file.native()))
    throw UsageError{fmt::format("{}: a sheet's name must end in .jpg, .png or .webp", file.native())};
  return {.format = *format, .quality = 90, .subsampling = Subsampling::s444};
}

}  // namespace augmill::preview
