#include "dataset/csv/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

std::size_t filled_cells(const CsvRow& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) { return !trimmed(cell).empty(); });
}

class CsvFileChecker {
 public:
  CsvFileChecker(std::string_view name, std::span<const CsvRow> rows, const ImageIndex& images)
      : name_(name), folder_(folder_prefix(name)), rows_(rows), images_(images) {
    if (rows.size() < 2) throw InputError{fmt::format("{}: needs a header and at least one row", name)};
  }

  [[nodiscard]] std::size_t find_file_column(const std::string& asked) const {
    refuse_title();
    const std::size_t column = asked.empty() ? choose_file_column() : csv_column_named(header().cells, asked, name_);
    if (format_by_name(header()[column]) || !images_.find(header()[column], folder_).empty())
      throw error(header(),
                  fmt::format("has no header, since {} is an image\n  add a first line such as filename,label",
                              header()[column]));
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
    for (const CsvRow& row : rows_.subspan(1)) {
      bool fits = row.cells.size() >= width;
      for (std::size_t column = width; column < row.cells.size(); ++column) fits &= row[column].empty();
      if (!fits) throw error(row, fmt::format("has {} cells, but the header has {}", row.cells.size(), width));
      if (row[file].empty()) throw error(row, "names no image");
      if (row[file] == header()[file]) throw error(row, "repeats the header; delete the line");
    }
  }

 private:
  [[nodiscard]] const CsvRow& header() const { return rows_.front(); }

  [[nodiscard]] InputError error(const CsvRow& row, std::string_view message) const {
    return InputError{fmt::format("{}:{}: {}", name_, row.line, message)};
  }

  [[nodiscard]] bool names_image(const CsvRow& row) const {
    return std::ranges::any_of(row.cells, [&](const std::string& cell) {
      return format_by_name(trimmed(cell)) || !images_.find(trimmed(cell), folder_).empty();
    });
  }

  // The header is the line before the first image, where that is all words and the first line has fewer.
  void refuse_title() const {
    const auto start = rows_.first(std::min<std::size_t>(rows_.size(), 32));
    const auto first = std::ranges::find_if(start, [&](const CsvRow& row) { return names_image(row); });
    if (first == start.end() || first - start.begin() < 2) return;
    const CsvRow& above = *(first - 1);
    if (filled_cells(header()) < filled_cells(above) &&
        std::ranges::none_of(above.cells, [](const std::string& cell) { return parse_number(cell).has_value(); }))
      throw error(header(),
                  fmt::format("seems to be a title, with the header on line {}\n  delete the lines above the header",
                              above.line));
  }

  // Numbers of rows or of classes may match 0.jpg and 1.jpg too. So names with an extension come first, and of the
  // others those that name the most images.
  [[nodiscard]] std::size_t choose_file_column() const {
    std::map<std::size_t, std::unordered_set<std::uint32_t>> named;
    std::map<std::size_t, bool> with_extension;
    for (const CsvRow& row : rows_.subspan(1))
      for (std::size_t column = 0; column < row.cells.size(); ++column)
        if (const auto found = images_.find(row[column], folder_); !found.empty()) {
          named[column].insert(found.front());
          with_extension[column] |= format_by_name(row[column]).has_value();
        }
    if (named.empty())
      throw error(rows_[1],
                  "no cell names an image of INPUT, here or below\n  INPUT is the folder that holds the images");

    std::map<std::pair<std::size_t, bool>, std::vector<std::size_t>> by_rank;
    for (const auto& [column, found] : named)
      by_rank[with_extension[column] ? std::pair{rows_.size(), true}
                                     : std::pair{found.size(), !header()[column].empty()}]
          .push_back(column);
    const std::vector<std::size_t>& best = by_rank.rbegin()->second;
    if (best.size() == 1) return best.front();
    throw error(header(), fmt::format("the columns {} all name images\n  choose one with --file-column",
                                      join(best, " and ", [&](std::size_t column) { return header()[column]; })));
  }

  std::string_view name_;
  std::string folder_;
  std::span<const CsvRow> rows_;
  const ImageIndex& images_;
};

// Columns are joined by name, and those without one by their place.
std::vector<std::size_t> join_csv_columns(std::vector<std::string>& all, const CsvRow& header, std::size_t width,
                                          std::string_view origin) {
  std::map<std::string, std::size_t, std::less<>> known;
  for (std::size_t column = 0; column < all.size(); ++column) known.emplace(trimmed(all[column]), column);
  std::unordered_set<std::string_view> seen;
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < width; ++column) {
    const std::string_view name = header[column];
    const bool is_first = seen.insert(name).second;
    if (!is_first && !name.empty())
      throw InputError{fmt::format("{}:{}: has two columns called {}; rename one", origin, header.line, name)};
    const auto found = is_first ? known.find(name) : known.end();
    columns.push_back(found != known.end() ? found->second : all.size());
    if (found == known.end()) all.push_back(header.cells[column]);
  }
  return columns;
}

}  // namespace

std::string CsvSource::where(const CsvRecord& record) const {
  return fmt::format("{}:{}", files[record.file].name, record.line);
}

bool CsvSource::has_box(const CsvRecord& record) const {
  return columns.box && std::ranges::any_of(*columns.box, [&](std::size_t column) { return !record[column].empty(); });
}

std::size_t csv_column_named(std::span<const std::string> header, std::string_view name, std::string_view origin) {
  auto found = std::ranges::find(header, name, trimmed);
  if (found == header.end())
    found = std::ranges::find(header, lowered(name), [](const std::string& cell) { return lowered(trimmed(cell)); });
  if (found != header.end()) return found - header.begin();
  throw InputError{fmt::format("{}: has no column called {}\n  its columns are: {}", origin, name,
                               join(header.first(std::min<std::size_t>(header.size(), 30)), ", ", trimmed))};
}

void add_csv_file(CsvSource& source, std::string name, std::vector<CsvRow> rows, const ImageIndex& images,
                  const std::string& file_column) {
  const CsvFileChecker checker{name, rows, images};
  const std::size_t file = checker.find_file_column(file_column), width = checker.width();
  checker.check_rows(width, file);
  std::vector<std::size_t> columns = join_csv_columns(source.header, rows.front(), width, name);
  if (!source.files.empty() && columns[file] != source.columns.file)
    throw InputError{fmt::format("{}: names its images under {}, but {} under {}\n  give both the same header", name,
                                 rows.front()[file], source.files.front().name, source.header[source.columns.file])};
  source.columns.file = columns[file];
  for (CsvRow& row : std::span{rows}.subspan(1)) {
    CsvRecord record{{std::vector<std::string>(source.header.size()), row.line},
                     static_cast<std::uint32_t>(source.files.size())};
    std::vector<std::string> cells = std::move(row.cells);
    for (std::size_t column = 0; column < width; ++column) record.cells[columns[column]] = std::move(cells[column]);
    source.records.push_back(std::move(record));
  }
  source.files.push_back({std::move(name), std::move(columns)});
}

}  // namespace augmill
