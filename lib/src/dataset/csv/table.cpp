#include "dataset/csv/table.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/names.hpp"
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
        throw csv_error(origin, row_.line, "the row has a misplaced quote",
                        "Put quotes around any cell that contains a quote, and double the quotes inside it.");
      check_width(origin);
      text.remove_prefix(line.size());
    }
    if (csv_fini(&parser_, end_cell, end_row, this) != 0)
      throw csv_error(origin, row_.line, "the row has a quote that is never closed", "Close the quote, or delete it.");
    check_width(origin);
    return std::move(rows_);
  }

 private:
  void check_width(std::string_view origin) const {
    if (is_strict_ && is_too_wide_)
      throw csv_error(origin, line_,
                      fmt::format("the row has more than {} cells, which is the limit", most_csv_columns),
                      "Save the table with fewer columns.");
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

// The delimiter that gives the most rows one width. The header counts too, so decimal commas lose to semicolons.
char delimiter_of(std::string_view text) {
  return std::ranges::max(std::array{',', ';', '\t', '|'}, {}, [&](char delimiter) {
    std::map<std::size_t, std::size_t> rows_by_width;
    std::pair<std::size_t, std::size_t> best;
    for (const CsvRow& row : CsvParser{delimiter, false}.parse(text.substr(0, std::size_t{1} << 16), ""))
      if (const std::size_t width = row.cells.size(); width > 1) best = std::max(best, {++rows_by_width[width], width});
    return best;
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

InputError csv_error(std::string_view file, std::size_t line, std::string message, std::string hint) {
  return InputError{Diagnostic{.file = std::string{file},
                               .line = static_cast<int>(line),
                               .message = std::move(message),
                               .hint = std::move(hint)}};
}

std::vector<CsvRow> parse_csv(std::string_view text, std::string_view origin) {
  if (const auto offset = first_invalid_utf8(text))
    throw csv_error(origin, split_lines(text.substr(0, *offset + 1)).size(), "the file is not UTF-8",
                    R"(Save it as "CSV UTF-8".)");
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

bool counts_training_steps(std::string_view header) {
  return has_word(header, "epoch epochs step steps iter iteration");
}

bool is_missing_value(std::string_view cell) {
  return cell.empty() || (cell.size() <= 6 && (cell[0] < '0' || cell[0] > '9') &&
                          is_listed(to_lower(cell), "nan na n/a #n/a null none - [] no_box"));
}

std::optional<bool> csv_flag(std::string_view cell) {
  if (cell.empty()) return false;
  if (const std::optional<double> number = parse_number(cell))
    return number == 0 || number == 1 ? std::optional{number == 1} : std::nullopt;
  const std::string word = to_lower(cell);
  if (word == "true" || word == "yes") return true;
  return word == "false" || word == "no" ? std::optional{false} : std::nullopt;
}

std::string flag_cell(bool value, std::string_view example) {
  const std::string word = to_lower(example);
  const bool is_yes_or_no = word == "yes" || word == "no";
  if (!is_yes_or_no && word != "true" && word != "false") return value ? "1" : "0";
  std::string cell = is_yes_or_no ? (value ? "yes" : "no") : (value ? "true" : "false");
  for (std::size_t at = 0; at < cell.size(); ++at)
    if (example[std::min<std::size_t>(at, 1)] < 'a') cell[at] = static_cast<char>(cell[at] - 'a' + 'A');
  return cell;
}

std::vector<std::string_view> tokens_in(std::string_view cell) {
  constexpr std::string_view between = " \t\r\n,;|=[](){}'\"";
  std::vector<std::string_view> tokens;
  for (std::size_t start = 0, end = 0; (start = cell.find_first_not_of(between, end)) != std::string_view::npos;) {
    end = std::min(cell.find_first_of(between, start), cell.size());
    // A colon follows a key, unless it is part of a time.
    const std::size_t colon = cell.substr(start, end - start).find(':');
    const bool has_key = colon != std::string_view::npos && (cell[start] < '0' || cell[start] > '9');
    if (const std::size_t size = has_key ? colon : end - start; size > 0) tokens.push_back(cell.substr(start, size));
    if (has_key) end = start + colon + 1;
  }
  return tokens;
}

std::vector<std::string_view> numbers_in(std::string_view cell) {
  std::vector<std::string_view> numbers = tokens_in(cell);
  std::erase_if(numbers, [](std::string_view token) { return !parse_number(token); });
  return numbers;
}

}  // namespace augmill
