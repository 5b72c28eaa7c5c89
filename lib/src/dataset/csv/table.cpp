#include "dataset/csv/table.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// A table may be no wider, since each row is given every column.
constexpr std::size_t most_csv_columns = 50'000;

// With its line break.
std::string_view first_line_of(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

class CsvParser {
 public:
  CsvParser(char delimiter, bool is_strict) : is_strict_(is_strict) {
    csv_init(&parser_, is_strict ? CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL : CSV_REPALL_NL);
    csv_set_delim(&parser_, delimiter);
    csv_set_space_func(&parser_, [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
    csv_set_blk_size(&parser_, std::size_t{1} << 16);
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  // libcsv counts no lines, so it is fed one at a time.
  std::vector<CsvRow> parse(std::string_view text, std::string_view origin, std::size_t first_line = 1) && {
    row_.line = first_line;
    for (line_ = first_line; !text.empty(); ++line_) {
      const std::string_view line = first_line_of(text);
      if (csv_parse(&parser_, line.data(), line.size(), end_cell, end_row, this) != line.size())
        throw InputError{
            fmt::format("{}:{}: has a quote out of place\n"
                        "  a cell with a quote in it is put in quotes, and its own are doubled",
                        origin, row_.line)};
      check_width(origin);
      text.remove_prefix(line.size());
    }
    if (csv_fini(&parser_, end_cell, end_row, this) != 0)
      throw InputError{fmt::format("{}:{}: has a quote that is never closed", origin, row_.line)};
    check_width(origin);
    return std::move(rows_);
  }

 private:
  void check_width(std::string_view origin) const {
    if (is_strict_ && is_too_wide_)
      throw InputError{
          fmt::format("{}: has a row of more than {} cells, which is the limit", origin, most_csv_columns)};
  }

  static void end_cell(void* text, std::size_t size, void* self) {
    CsvParser& parser = *static_cast<CsvParser*>(self);
    if (parser.row_.cells.size() == most_csv_columns)
      parser.is_too_wide_ = true;
    else
      parser.row_.cells.emplace_back(std::string_view{static_cast<const char*>(text), size});
  }

  static void end_row(int /*terminator*/, void* self) {
    CsvParser& parser = *static_cast<CsvParser*>(self);
    CsvRow row = std::exchange(parser.row_, {.line = parser.line_ + 1});
    if (std::ranges::any_of(row.cells, [](const std::string& cell) { return !trimmed(cell).empty(); }))
      parser.rows_.push_back(std::move(row));
  }

  csv_parser parser_{};
  bool is_strict_, is_too_wide_ = false;
  std::vector<CsvRow> rows_;
  CsvRow row_;
  std::size_t line_ = 1;
};

// The one that makes the most of the first rows as wide as the header. Under a title, the one that gives most cells.
char delimiter_of(std::string_view text) {
  return std::ranges::max(std::array{',', ';', '\t'}, {}, [&](char delimiter) {
    const std::vector<CsvRow> rows = CsvParser{delimiter, false}.parse(text.substr(0, std::size_t{1} << 16), "");
    std::size_t alike = 0, delimiters = 0;
    for (const CsvRow& row : rows) {
      if (row.cells.size() > 1 && row.cells.size() == rows.front().cells.size()) ++alike;
      delimiters += row.cells.size() - 1;
    }
    return std::pair{alike > 1 ? alike : 0, delimiters};
  });
}

std::vector<CsvRow> parse_any_csv(std::string_view text, std::string_view origin, bool is_strict) {
  const std::string_view first = first_line_of(text);
  if (first.starts_with("sep=") && first.find_first_of("\r\n") == 5)
    return CsvParser{first[4], is_strict}.parse(text.substr(first.size()), origin, 2);
  return CsvParser{delimiter_of(text), is_strict}.parse(text, origin);
}

std::string quoted_cell(const std::string& cell) {
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos && trimmed(cell).size() == cell.size()) return cell;
  std::string text(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(text.data(), text.size(), cell.data(), cell.size());
  return text;
}

// Apostrophes are passed over, so that a name which starts with one can be told from one that was given it.
bool starts_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  return first != std::string_view::npos && std::string_view{"=+-@"}.find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string_view CsvRow::operator[](std::size_t column) const {
  return column < cells.size() ? trimmed(cells[column]) : std::string_view{};
}

std::vector<CsvRow> parse_csv(std::string_view text, std::string_view origin) {
  if (const auto offset = first_invalid_utf8(text))
    throw InputError{fmt::format("{}:{}: is not in UTF-8; save it as \"CSV UTF-8\"", origin,
                                 lines_of(text.substr(0, *offset + 1)).size())};
  return parse_any_csv(text, origin, true);
}

std::vector<CsvRow> skim_csv(std::string_view text) { return parse_any_csv(text, "", false); }

std::vector<CsvRow> parse_own_csv(std::string_view text, std::string_view origin) {
  return CsvParser{',', true}.parse(text, origin);
}

std::string format_csv_row(std::span<const std::string> cells) { return join(cells, ",", quoted_cell) + '\n'; }

std::string path_cell(std::string path) { return starts_formula(path) ? "./" + path : std::move(path); }

std::string name_cell(const std::string& name) { return starts_formula(name) ? '\'' + name : name; }

std::string_view name_in_cell(std::string_view cell) {
  return cell.starts_with('\'') && starts_formula(cell) ? cell.substr(1) : cell;
}

}  // namespace augmill
