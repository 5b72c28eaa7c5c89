#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "augmill/error.hpp"

// Text to cells and back, whatever they mean.

namespace augmill {

struct CsvRow {
  std::vector<std::string> cells;
  std::size_t line = 0;  // Where it starts, from 1.

  // Trimmed, and empty past the row's end.
  [[nodiscard]] std::string_view operator[](std::size_t column) const;
};

// How a cell lists several things: "['", "', '" and "']", or only a separator.
struct CsvList {
  std::string open, separator, close;
};

InputError csv_error(std::string_view file, std::size_t line, std::string message, std::string hint);

// The rows that are not blank. The delimiter is a comma, a semicolon, a tab, a bar, or what a first line "sep="
// says. Throws InputError, naming the file and line.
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

// Whether a header is that of a training log, whose numbers name no images.
bool counts_training_steps(std::string_view header);

// Whether a cell is empty, or says so as pandas, R and spreadsheets do.
bool is_missing_value(std::string_view cell);

// 1 or 0, true or false, yes or no. An empty cell is false. Nothing for other text.
std::optional<bool> csv_flag(std::string_view cell);

// Spells a flag as `example` is spelled.
std::string flag_cell(bool value, std::string_view example);

// The words and numbers of a cell such as "[1, 2]" or "{'x': 1}", without the punctuation.
std::vector<std::string_view> tokens_in(std::string_view cell);
std::vector<std::string_view> numbers_in(std::string_view cell);

}  // namespace augmill
