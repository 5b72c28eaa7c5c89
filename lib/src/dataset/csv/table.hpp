#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Text to cells and back, whatever they mean.

namespace augmill {

struct CsvRow {
  std::vector<std::string> cells;
  std::size_t line = 0;  // Where it starts, from 1.

  // Trimmed, and empty past the row's end.
  [[nodiscard]] std::string_view operator[](std::size_t column) const;
};

// The rows that are not blank. The delimiter is a comma, a semicolon, a tab, or what a first line "sep=" says.
// Throws InputError, naming the file and line.
std::vector<CsvRow> parse_csv(std::string_view text, std::string_view origin);

// The same for text that may be cut short or malformed: it never throws.
std::vector<CsvRow> skim_csv(std::string_view text);

// For what `format_csv_row` wrote.
std::vector<CsvRow> parse_own_csv(std::string_view text, std::string_view origin);

// With commas, and a line feed at its end.
std::string format_csv_row(std::span<const std::string> cells);

// A spreadsheet runs a cell that starts with = + - or @. A path gets "./" before it, and a name an apostrophe.
std::string path_cell(std::string path);
std::string name_cell(const std::string& name);
std::string_view name_in_cell(std::string_view cell);

}  // namespace augmill
