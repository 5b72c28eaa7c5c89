#include "preview/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "augmill/error.hpp"
#include "device/whole_images.hpp"
#include "preview/html.hpp"
#include "preview/paint.hpp"
#include "util/paths.hpp"
#include "util/unicode.hpp"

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
  cv::Mat3b place = sheet(cv::Rect{corner, tile.image.size()});
  if (!place.empty()) tile.image.copyTo(place);
  for (const NameTag& tag : tile.tags) draw_name_tag(tag, place);
  round_corners(place);

  const double left = cell.x + 1;
  write_text(sheet, shortened(tile.title, title_capital, cell.width), {left, cell.y + title_height - 10.0},
             title_capital, title_color);
  for (double baseline = corner.y + tile.image.rows; const std::string& note : tile.notes)
    write_text(sheet, shortened(note, note_capital, room), {left, baseline += note_height}, note_capital, note_color);
}

// Lays the tiles out as a table, with columns of at least `least_width`.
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

cv::Mat3b draw_sheet(Sheet sheet) {
  constexpr int room_for_title = 72, room_for_notes = 200;
  if (!sheet.shows_steps) {
    for (TileRow& row : std::span{sheet.rows}.subspan(1))
      for (Tile& tile : row) tile.title.clear();
    return lay_out(sheet.rows, room_for_title);
  }
  constexpr std::size_t most_columns = 6;
  TileRow& steps = sheet.rows.front();
  const std::size_t row_count = (steps.size() + most_columns - 1) / most_columns;
  std::vector<TileRow> rows(1);
  for (Tile& tile : steps) {
    if (rows.back().size() * row_count >= steps.size()) rows.emplace_back();
    rows.back().push_back(std::move(tile));
  }
  return lay_out(rows, room_for_notes);
}

Bytes sheet_page(const Sheet& sheet) {
  const std::size_t tile_count = sheet.rows.size() * sheet.rows.front().size();
  Html cards;
  for (const TileRow& row : sheet.rows) {
    Html figures;
    cv::Size frame;
    for (const Tile& tile : row) {
      Html notes;
      for (const std::string& note : std::span{tile.notes}.subspan(&tile == row.data() ? 1 : 0))
        notes += html("<span>{}</span>", note);
      figures += html(R"(<figure><span class="frame">{}</span><figcaption><b>{}</b>{}</figcaption></figure>)",
                      html_picture(tile, picture_budget / tile_count), tile.title, notes);
      frame = {std::max(frame.width, tile.image.cols), std::max(frame.height, tile.image.rows)};
    }
    cards += html(
        R"(<div class="card"><h3><bdi>{}</bdi></h3><div class="row" style="--tile:{}px;--frame:{:.4f}">{}</div></div>)"
        "\n",
        row.front().notes.front(), std::max(120, frame.width * 9 / 10), frame.aspectRatio(), figures);
  }
  return html_page(
      sheet.title + ": preview",
      html(R"(<header><p class="quiet">{}</p><h1><bdi>{}</bdi></h1></header><main><section>{}</section></main>)",
           sheet.shows_steps ? "Preview: one image after each step of the recipe"
                             : "Preview: the recipe applied to a few images",
           sheet.title, cards));
}

}  // namespace

Bytes encode_sheet(Sheet sheet, const std::filesystem::path& file) {
  const auto format = options_for_sheet(file);
  return format ? encode_image(draw_sheet(std::move(sheet)), *format, {}) : sheet_page(sheet);
}

std::string page_title(const Input& input) {
  const std::filesystem::path path = resolved(input.path);
  const bool is_in_dataset = path.extension() == ".yaml" || path.extension() == ".yml" || !path.has_filename();
  return (is_in_dataset ? path.parent_path() : path).filename();
}

void refuse_input_as_sheet(const std::filesystem::path& file, const Input& input, const Dataset& dataset) {
  for (const Input& other : input.others) refuse_input_as_sheet(file, other, {});
  std::error_code error;
  // A page is no image and no label, so an earlier one may be replaced wherever it is.
  if (!options_for_sheet(file) || !std::filesystem::exists(file, error)) return;
  const auto holds_it = [&](const std::filesystem::path& folder) {
    return !folder.empty() && is_within(resolved(file), resolved(folder));
  };
  const auto is_it = [&](const Sample& sample) {
    return sample.name.ends_with(file.filename().native()) &&
           std::filesystem::equivalent(sample.image.path(), file, error);
  };
  if (holds_it(input.path) || holds_it(input.masks) || std::ranges::any_of(input.pairs, holds_it, &ImagePair::folder) ||
      std::ranges::any_of(dataset.samples, is_it))
    throw UsageError{Diagnostic{.file = file.native(),
                                .message = "the file is among the inputs, so it is never replaced",
                                .hint = "Write the sheet outside INPUT."}};
}

std::optional<WriteOptions> options_for_sheet(const std::filesystem::path& file) {
  if (const std::string extension = to_lower(file.extension().native()); extension == ".html" || extension == ".htm")
    return std::nullopt;
  const auto format = format_by_name(file.native());
  if (!format || !has_web_format(file.native()))
    throw UsageError{fmt::format("{}: the file name must end in .html, .jpg, .png or .webp", file.native())};
  return WriteOptions{.format = *format, .quality = 90, .subsampling = Subsampling::s444};
}

}  // namespace augmill::preview
