#include "dataset/csv/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

std::size_t filled_cells(const CsvRow& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) { return !trimmed(cell).empty(); });
}

// The rows of one file, from its header on.
class CsvSheet {
 public:
  CsvSheet(std::string_view name, std::span<CsvRow> rows, Reading& reading)
      : name_(name), folder_(folder_prefix(name)), rows_(rows), reading_(reading), images_(reading.images) {
    if (rows.size() < 2)
      throw csv_error(name, 0, "the table needs a header and at least one row", "Export the table again.");
    skip_title();
  }

  [[nodiscard]] const CsvRow& header() const { return rows_.front(); }
  [[nodiscard]] std::span<CsvRow> body() const { return rows_.subspan(1); }

  // Makes two columns of one such as Image_Label, whose cells are like "a.jpg_Fish".
  bool split_joined_class() {
    const auto is_joined = [](const CsvRow& row) { return find_joined_class(row[0]).has_value(); };
    if (header()[0].find('_') == std::string_view::npos || !std::ranges::all_of(body(), is_joined)) return false;
    for (CsvRow& row : rows_) {
      const std::string cell{row[0]};
      const std::size_t at = find_joined_class(cell).value_or(cell.rfind('_'));
      row.cells[0] = cell.substr(at + 1);
      row.cells.insert(row.cells.begin(), cell.substr(0, at));
    }
    return true;
  }

  [[nodiscard]] std::size_t find_file_column(bool is_first_file) const {
    const std::string& asked = reading_.input.file_column;
    const bool is_asked = !asked.empty() && (is_first_file || find_csv_column(header().cells, asked));
    const std::size_t column = is_asked ? require_csv_column(header().cells, asked, name_) : choose_file_column();
    if (is_image_name(header()[column]) || !images_.find(header()[column], folder_).empty())
      throw error(header(), fmt::format("the table has no header: {} in its first line is an image", header()[column]),
                  "Add a first line that names the columns, such as filename,label.");
    return column;
  }

  // Without the empty columns that spreadsheets leave at the end.
  [[nodiscard]] std::size_t width() const {
    std::size_t used = 0;
    for (const CsvRow& row : rows_)
      for (std::size_t column = used; column < std::min(row.cells.size(), header().cells.size()); ++column)
        if (!row[column].empty()) used = column + 1;
    return used;
  }

  void check_rows(std::size_t width, std::size_t file) const {
    for (const CsvRow& row : body()) {
      bool fits = row.cells.size() >= width;
      for (std::size_t column = width; column < row.cells.size(); ++column) fits &= row[column].empty();
      if (!fits)
        throw error(row, fmt::format("the row has {} cells, but the header has {}", row.cells.size(), width),
                    "Give each row one cell per column. Put quotes around any cell that contains the separator.");
      if (row[file].empty()) throw error(row, "the row names no image", "Fill in the image, or delete the line.");
      if (row[file] == header()[file]) throw error(row, "the row repeats the header", "Delete the line.");
    }
  }

 private:
  [[nodiscard]] InputError error(const CsvRow& row, std::string message, std::string hint) const {
    return csv_error(name_, row.line, std::move(message), std::move(hint));
  }

  [[nodiscard]] bool names_image(const CsvRow& row) const {
    return std::ranges::any_of(row.cells, [&](const std::string& cell) {
      const std::string_view text = trimmed(cell);
      return is_image_name(text) || find_joined_class(text) || !images_.find(text, folder_).empty();
    });
  }

  // Of the lines before the first image, the header is the first that is likeliest to be one.
  void skip_title() {
    const auto start = rows_.first(std::min<std::size_t>(rows_.size(), 32));
    const auto first = std::ranges::find_if(start, [&](const CsvRow& row) { return names_image(row); });
    if (first == start.end() || first == start.begin()) return;
    const auto header = std::ranges::max_element(start.begin(), first, {}, [&](const CsvRow& row) {
      const auto is_number = [](const std::string& cell) { return parse_number(cell).has_value(); };
      // pandas gives its column of row numbers no name.
      const bool is_full = filled_cells(row) + (row[0].empty() ? 1 : 0) >= filled_cells(*first);
      return std::tuple{is_full, is_full && std::ranges::any_of(row.cells, is_image_header),
                        std::ranges::none_of(row.cells, is_number), filled_cells(row)};
    });
    rows_ = rows_.subspan(header - start.begin());
  }

  struct Candidate {
    std::vector<std::uint32_t> images;
    int path_rank = 0;
  };

  [[nodiscard]] std::map<std::size_t, Candidate> find_candidates() const {
    constexpr int enough_rows = 256;
    std::map<std::size_t, Candidate> candidates;
    int rows = 0;
    for (auto row = body().begin(); row != body().end() && rows < enough_rows; ++row) {
      bool is_new = false;
      for (std::size_t column = 0; column < row->cells.size(); ++column) {
        const std::string_view cell = (*row)[column];
        const auto found = images_.find(cell, folder_);
        if (found.empty()) continue;
        Candidate& candidate = candidates[column];
        if (std::ranges::count(candidate.images, found.front()) > 0) continue;
        candidate.images.push_back(found.front());
        candidate.path_rank = std::max(candidate.path_rank, rank_path(cell, images_.images()[found.front()]));
        is_new = true;
      }
      if (is_new) ++rows;
    }
    return candidates;
  }

  // Numbers of rows or of classes may match 0.jpg and 1.jpg too. So paths come first, and then the column that names
  // the most images.
  [[nodiscard]] std::size_t choose_file_column() const {
    const std::map<std::size_t, Candidate> candidates = find_candidates();
    if (candidates.empty())
      throw error(body().front(), "no cell in this row or any later row names an image in INPUT",
                  "Add a column with the path of each row's image, or give the folder that holds the images as INPUT.");
    std::map<std::tuple<bool, int, std::size_t, bool, bool>, std::vector<std::size_t>> by_rank;
    for (const auto& [column, found] : candidates) {
      const std::string_view name = header()[column];
      const bool has_paths = found.path_rank > 0;
      by_rank[{!is_mask_header(name), found.path_rank, has_paths ? 0 : found.images.size(),
               !has_paths && is_image_header(name), !name.empty()}]
          .push_back(column);
    }
    const std::vector<std::size_t>& best = by_rank.rbegin()->second;
    const auto agrees = [&](std::size_t column) {
      return candidates.at(column).images == candidates.at(best.front()).images;
    };
    if (std::ranges::all_of(best, agrees)) return best.front();
    reading_.retry.file_column = header()[best.front()];
    reading_.refuse(error(header(),
                          fmt::format("the columns {} all name images",
                                      join(best, " and ", [&](std::size_t column) { return header()[column]; })),
                          "Choose one with --file-column.")
                        .diagnostic());
    return best.front();
  }

  std::string_view name_;
  std::string folder_;
  std::span<CsvRow> rows_;
  Reading& reading_;
  const ImageIndex& images_;
};

// Columns are joined by name, and the columns of images whatever their names. Returns the places in the sheet of the
// columns that the file keeps.
std::vector<std::size_t> join_csv_columns(CsvSource& source, CsvFile& file, const CsvRow& header, std::size_t width,
                                          std::size_t file_column, const Input& input) {
  std::map<std::string, std::size_t, std::less<>> known;
  for (std::size_t column = 0; column < source.header.size(); ++column) {
    if (column == source.columns.file) continue;
    known.insert_or_assign(std::string{source.name_of(column)}, column);
    known.emplace(to_lower(source.name_of(column)), column);
  }
  std::set<std::string> ignored;
  for (const std::string& name : input.ignore_columns) ignored.insert(to_lower(name));

  std::set<std::string_view> names;
  std::set<std::size_t> joined;
  std::vector<std::size_t> kept;
  for (std::size_t column = 0; column < width; ++column) {
    const std::string_view name = header[column];
    if (column != file_column && ignored.contains(to_lower(name))) continue;
    if (!names.insert(name).second && !name.empty())
      throw csv_error(file.name, header.line, fmt::format("the table has two columns called {}", name),
                      "Rename one of them.");
    const auto found = known.contains(name) ? known.find(name) : known.find(to_lower(name));
    std::size_t place = source.header.size();
    if (column == file_column && !source.files.empty())
      place = source.columns.file;
    else if (found != known.end() && joined.insert(found->second).second)
      place = found->second;
    else
      source.header.push_back(header.cells[column]);
    if (column == file_column) source.columns.file = place;
    file.columns.push_back(place);
    file.header.push_back(header.cells[column]);
    kept.push_back(column);
  }
  return kept;
}

}  // namespace

std::string_view CsvSource::name_of(std::size_t column) const { return trimmed(header[column]); }

InputError CsvSource::error(const CsvRecord& record, std::string message, std::string hint) const {
  return csv_error(files[record.file].name, record.line, std::move(message), std::move(hint));
}

Diagnostic CsvSource::about(std::size_t column, std::string message, std::string hint) const {
  const CsvFile& file =
      *std::ranges::find_if(files, [&](const CsvFile& one) { return std::ranges::count(one.columns, column) > 0; });
  return csv_error(file.name, file.header_line, std::move(message), std::move(hint)).diagnostic();
}

std::optional<std::size_t> find_csv_column(std::span<const std::string> header, std::string_view name) {
  auto found = std::ranges::find(header, name, trimmed);
  if (found == header.end())
    found = std::ranges::find(header, to_lower(name), [](const std::string& cell) { return to_lower(trimmed(cell)); });
  return found == header.end() ? std::nullopt : std::optional<std::size_t>{found - header.begin()};
}

std::size_t require_csv_column(std::span<const std::string> header, std::string_view name, std::string_view file) {
  if (const auto column = find_csv_column(header, name)) return *column;
  throw csv_error(
      file, 0, fmt::format("the table has no column called {}", name),
      fmt::format("Its columns are: {}.", join(header.first(std::min<std::size_t>(header.size(), 30)), ", ", trimmed)));
}

bool is_image_header(std::string_view name) {
  const std::string text = to_lower(name);
  return std::ranges::any_of(std::array{"id", "file", "im", "name", "path", "frame", "photo"},
                             [&](const char* word) { return text.find(word) != std::string::npos; });
}

bool is_mask_header(std::string_view name) {
  return has_word(name, "mask masks maskpath label labels seg segmentation annotation annotations trimap");
}

std::optional<std::size_t> find_joined_class(std::string_view cell) {
  const std::size_t at = cell.find('_', cell.rfind('.'));
  return at != std::string_view::npos && is_image_name(cell.substr(0, at)) ? std::optional{at} : std::nullopt;
}

int rank_path(std::string_view cell, File file) {
  const std::string one = case_fold('/' + with_slashes(cell.substr(cell.starts_with("./") ? 2 : 0)));
  const std::string other = case_fold('/' + with_slashes(file.name()));
  return other.ends_with(one) ? 2 : one.ends_with(other) ? 1 : 0;
}

void add_csv_file(CsvSource& source, std::string name, std::vector<CsvRow> rows, Reading& reading) {
  const auto named = split_in_words(file_stem(name));
  const auto split = named ? named : split_named(base_name(folder_of(name)));
  CsvFile file{.name = std::move(name), .split = split};
  CsvSheet sheet{file.name, rows, reading};
  if (source.files.empty() || source.joins_class_to_file) source.joins_class_to_file |= sheet.split_joined_class();
  const std::size_t file_column = sheet.find_file_column(source.files.empty()), width = sheet.width();
  sheet.check_rows(width, file_column);
  file.header_line = sheet.header().line;
  const std::vector<std::size_t> kept =
      join_csv_columns(source, file, sheet.header(), width, file_column, reading.input);
  for (CsvRow& row : sheet.body()) {
    CsvRecord record{{std::vector<std::string>(source.header.size()), row.line},
                     static_cast<std::uint32_t>(source.files.size())};
    std::vector<std::string> cells = std::move(row.cells);
    for (std::size_t at = 0; at < kept.size(); ++at) record.cells[file.columns[at]] = std::move(cells[kept[at]]);
    source.records.push_back(std::move(record));
  }
  source.files.push_back(std::move(file));
}

}  // namespace augmill
