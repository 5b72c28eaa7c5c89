#include "dataset/masks/legend_file.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "annotation/category.hpp"
#include "augmill/error.hpp"
#include "dataset/csv/table.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"
#include "util/unicode.hpp"
#include "util/yaml.hpp"

namespace augmill {
namespace {

// The headers of a table's columns, or the keys of a JSON record, the most telling first.
constexpr std::string_view name_headers =
    "name classname labelname categoryname title names classes labels class label "
    "category description";
constexpr std::string_view value_headers =
    "pixelvalue value grayvalue pixel gray id classid labelid categoryid idx "
    "index classindex trainid class label";
constexpr std::string_view color_headers = "rgb color colour colorrgb rgbcolor rgbvalue rgbvalues hex hexcolor";

// What a file says of one class, as text. A part that it does not state is empty.
struct LegendRow {
  std::string name, value, color;
  int line = 0;
};

std::string plain_header(std::string_view cell) {
  return join(name_words(cell), "", [](const std::string& word) { return word; });
}

std::optional<MaskValue> parse_color(std::string_view text) {
  static const RE2 levels{R"([\[(]?\s*(\d{1,3})[\s,;]+(\d{1,3})[\s,;]+(\d{1,3})\s*[\])]?)"};
  static const RE2 hex{"#([[:xdigit:]]{2})([[:xdigit:]]{2})([[:xdigit:]]{2})"};
  const std::string color{trimmed(text)};
  int red = 0, green = 0, blue = 0;
  if (!RE2::FullMatch(color, levels, &red, &green, &blue) &&
      !RE2::FullMatch(color, hex, RE2::Hex(&red), RE2::Hex(&green), RE2::Hex(&blue)))
    return std::nullopt;
  if (std::max({red, green, blue}) > 255) return std::nullopt;
  return value_of_color(
      {static_cast<std::uint8_t>(red), static_cast<std::uint8_t>(green), static_cast<std::uint8_t>(blue)});
}

// Empty unless one of the first rows is a header that has a column of names.
std::vector<LegendRow> rows_of_table(std::span<const CsvRow> table, std::string_view file) {
  constexpr std::size_t most_title_rows = 2;
  for (std::size_t top = 0; top <= most_title_rows && top + 1 < table.size(); ++top) {
    const std::span body = table.subspan(top + 1);
    std::vector<std::string> headers;
    for (const std::string& cell : table[top].cells) headers.push_back(plain_header(cell));
    if (std::ranges::any_of(headers, [](const std::string& header) { return parse_number(header).has_value(); }))
      continue;
    constexpr std::size_t none = std::string::npos;
    const auto column = [&](std::string_view wanted, std::optional<bool> has_numbers = {}) {
      for (const std::string_view header : split_words(wanted)) {
        const std::size_t at = std::ranges::find(headers, header) - headers.begin();
        const auto is_number = [&](const CsvRow& row) { return parse_number(row[at]).has_value(); };
        if (at < headers.size() && (!has_numbers || *has_numbers == std::ranges::all_of(body, is_number))) return at;
      }
      return none;
    };
    const std::size_t name = column(name_headers, false) != none ? column(name_headers, false) : column("name");
    const std::size_t value = column(value_headers, true), color = column(color_headers), red = column("r red");
    // In a list of one name to a line, "label" or "class" may be the first of the names.
    if (name == none || (headers.size() == 1 && !has_extension(file, ".csv") && table[top].line > 0)) continue;
    if (const std::size_t second = column("trainid"); second != none && second != value)
      throw InputError{Diagnostic{.file = std::string{file},
                                  .line = static_cast<int>(table[top].line),
                                  .message = "the table has both ids and train ids, and the masks could hold either",
                                  .hint = "Keep only the column that the masks hold."}};
    const std::size_t green = column("g green"), blue = column("b blue");
    std::vector<LegendRow> rows;
    for (const CsvRow& row : body)
      rows.push_back({std::string{row[name]}, std::string{row[value]},
                      red == none ? std::string{row[color]} : fmt::format("{} {} {}", row[red], row[green], row[blue]),
                      static_cast<int>(row.line)});
    return rows;
  }
  return {};
}

// Each line as `form` splits it into a name (n), a value (v) and a colour (c). Empty unless all lines have that form.
std::vector<LegendRow> split_rows(std::vector<LegendRow> lines, std::string_view form) {
  const std::map<char, std::string_view> parts{
      {'N', "(?P<n>.+?)"},
      {'V', R"((?P<v>-?\d+))"},
      {'C', R"((?P<c>[\[(]?\s*\d{1,3}[\s,;]+\d{1,3}[\s,;]+\d{1,3}\s*[\])]?|#[[:xdigit:]]{6}))"},
      {'_', R"((?:\s*(?:[,;:=|\t]|->?\s)\s*|[.)]?\s+))"}};
  const RE2 pattern{
      join(form, "", [&](char one) { return parts.contains(one) ? std::string{parts.at(one)} : std::string{one}; })};
  for (LegendRow& row : lines) {
    const std::string line = std::move(row.name);
    std::array<re2::StringPiece, 4> groups;
    if (!pattern.Match(line, 0, line.size(), RE2::ANCHOR_BOTH, groups.data(), pattern.NumberOfCapturingGroups() + 1))
      return {};
    for (const auto& [key, group] : pattern.NamedCapturingGroups())
      (key == "n"   ? row.name
       : key == "v" ? row.value
                    : row.color) = std::string{groups[group].begin(), groups[group].end()};
    if (row.name.size() > 2 && (row.name[0] == '"' || row.name[0] == '\'') && row.name.back() == row.name[0])
      row.name = row.name.substr(1, row.name.size() - 2);
  }
  return lines;
}

// As CVAT does, this gives the value 0 to the black class, or else to the one called background, wherever it stands.
std::vector<LegendRow> number_labelmap(std::vector<LegendRow> rows) {
  auto first = std::ranges::find_if(rows, [](const LegendRow& row) { return parse_color(row.color) == 0U; });
  if (first == rows.end()) first = std::ranges::find(rows, "background", &LegendRow::name);
  int value = first == rows.end() ? 1 : 0;
  if (first != rows.end()) std::rotate(rows.begin(), first, first + 1);
  for (LegendRow& row : rows) row.value = std::to_string(value++);
  return rows;
}

// "grade 1" and "grade 2" are two names, and so are "1:1 mix" and "2:1 mix".
bool splits_names(std::span<const LegendRow> rows, std::span<const LegendRow> lines) {
  static const RE2 clear_separator{R"([:=,;|]\s|\t)"};
  if (RE2::PartialMatch(lines.front().name, clear_separator) || !rows.front().color.empty()) return false;
  std::set<std::string_view> names;
  for (const LegendRow& row : rows) names.insert(row.name);
  return names.size() < rows.size() || (rows.size() == 1 && lines.front().name.starts_with(rows.front().name + ' '));
}

std::vector<LegendRow> rows_of_lines(std::string_view text, std::string_view file) {
  static const RE2 comment{R"((?:#+(?:\s|label:|$)|//).*)"};
  std::vector<LegendRow> lines;
  for (int number = 0; const std::string_view line : split_lines(text))
    if (++number; !line.empty() && !RE2::FullMatch(std::string{line}, comment))
      lines.push_back({.name = std::string{line}, .line = number});
  if (lines.empty()) return {};
  const bool is_labelmap = plain_header(file_stem(file)) == "labelmap";
  if (auto rows = split_rows(lines, is_labelmap ? "N(?::C?(?::[^:]*){0,2})" : "N:C?:[^:]*:[^:]*"); !rows.empty())
    return number_labelmap(std::move(rows));

  const std::string& first = lines.front().name;
  const bool has_heading =
      lines.size() > 1 && !has_digit(first) &&
      (first.ends_with(':') || has_word(first, "id idx index value class classes legend labels name"));
  const std::vector<LegendRow> body{lines.begin() + (has_heading ? 1 : 0), lines.end()};
  for (const char* form : {"V_C_N", "V_N_C", R"(N\s*[,;:=|\t]\s*V_C)", "N_C", "C_N", "V_N", "N_V"})
    if (auto rows = split_rows(body, form); !rows.empty() && !splits_names(rows, body)) return rows;
  if (has_heading && first.ends_with(':')) lines = body;
  // A line may state its value while the next ones only follow it.
  static const RE2 numbered{R"((\d+):\s+(.+))"};
  for (LegendRow& row : lines) RE2::FullMatch(std::string{row.name}, numbered, &row.value, &row.name);
  if (lines.size() == 1 && lines.front().name.find_first_of(",;") != std::string::npos) {
    const std::vector<CsvRow> cells = skim_csv(lines.front().name);
    lines.clear();
    for (const CsvRow& row : cells)
      for (const std::string& cell : row.cells) lines.push_back({.name = cell, .line = 1});
  }
  return lines;
}

std::string text_of_node(const YAML::Node& node) {
  if (!node.IsSequence()) return node.Scalar();
  std::string text;
  for (const auto& element : node) text += element.Scalar() + ' ';
  return std::string{trimmed(text)};
}

// Records, such as {"id": 1, "name": "road"}, are the rows of a table. A record's own key is its id or its name.
std::vector<LegendRow> rows_of_records(const YAML::Node& records, std::string_view file) {
  std::vector<CsvRow> table(1);
  for (const auto& entry : records) {
    CsvRow row{.line = table.size()};
    const auto set = [&](const std::string& key, std::string cell) {
      std::vector<std::string>& headers = table.front().cells;
      const std::size_t column = std::ranges::find(headers, key) - headers.begin();
      if (column == headers.size()) headers.push_back(key);
      row.cells.resize(headers.size());
      row.cells[column] = std::move(cell);
    };
    if (records.IsMap()) set(parse_number(entry.first.Scalar()) ? "id" : "name", entry.first.Scalar());
    const YAML::Node record = records.IsMap() ? entry.second : YAML::Node{entry};
    if (!record.IsMap()) return {};
    for (const auto& field : record) set(field.first.Scalar(), text_of_node(field.second));
    row.line = record.Mark().line + 1;
    table.push_back(std::move(row));
  }
  return rows_of_table(table, file);
}

std::vector<LegendRow> rows_of_node(const YAML::Node& node, std::string_view file) {
  if (!node.IsMap() && !node.IsSequence()) return {};
  if (node.IsMap())
    for (const char* key : {"id2label", "labels", "classes", "names", "class_names", "categories", "label2id"})
      if (const YAML::Node inner = node[key]; inner && (inner.IsMap() || inner.IsSequence()))
        return rows_of_node(inner, file);
  std::vector<LegendRow> rows;
  for (const auto& entry : node) {
    const YAML::Node item = node.IsMap() ? entry.second : YAML::Node{entry};
    if (item.IsMap()) return rows_of_records(node, file);
    LegendRow& row = rows.emplace_back(LegendRow{.name = text_of_node(item), .line = item.Mark().line + 1});
    if (!node.IsMap()) continue;
    std::string other = entry.first.Scalar();
    if (!parse_number(other) && !parse_color(other)) std::swap(other, row.name);
    (parse_number(other) ? row.value : row.color) = std::move(other);
  }
  // nnU-Net gives a region as a list of values, which may look like a colour.
  const auto has_value = [](const LegendRow& row) { return !row.value.empty(); };
  if (std::ranges::any_of(rows, has_value) && !std::ranges::all_of(rows, has_value))
    throw yaml_error(file, node, "some classes have no value or several values, but each needs exactly one");
  return rows;
}

// Nothing for a class that is in no mask, such as LabelMe's __ignore__ with the value -1.
std::optional<LegendEntry> entry_of(const LegendRow& row, std::string_view file) {
  LegendEntry entry{.name = read_class_name(row.name, file, row.line), .color = parse_color(row.color)};
  const auto value = parse_number(row.value);
  const auto malformed = [&](std::string message) {
    return InputError{Diagnostic{.file = std::string{file}, .line = row.line, .message = std::move(message)}};
  };
  if (!entry.color && !trimmed(row.color).empty())
    throw malformed(fmt::format("\"{}\" is not a colour; write one as 128,64,0 or #804000", row.color));
  if (value && (*value > 0xffff || *value != std::floor(*value)))
    throw malformed(fmt::format("{} cannot be a mask value, which is a whole number up to 65535", row.value));
  if (value && *value < 0) return std::nullopt;
  if (value) entry.value = static_cast<int>(*value);
  return entry;
}

}  // namespace

LegendFile parse_legend(const std::string& text, std::string_view file_name) {
  if (const auto offset = first_invalid_utf8(text))
    throw InputError{Diagnostic{.file = std::string{file_name},
                                .line = static_cast<int>(split_lines(text.substr(0, *offset + 1)).size()),
                                .message = "the file is not UTF-8",
                                .hint = "Save the file as UTF-8."}};
  const std::string extension = to_lower(extension_of(file_name));
  const bool is_tree = is_listed(extension, ".json .yaml .yml") || trimmed(text).starts_with('{');
  std::vector<LegendRow> rows =
      is_tree ? rows_of_node(load_yaml(text, file_name), file_name) : rows_of_table(skim_csv(text), file_name);
  if (rows.empty() && !is_tree) rows = rows_of_lines(text, file_name);
  if (!rows.empty() && rows.front().name == "__ignore__" && rows.front().value.empty()) rows.erase(rows.begin());

  LegendFile legend{std::string{file_name}};
  std::map<int, std::string> names;
  for (const LegendRow& row : rows) {
    auto entry = entry_of(row, file_name);
    if (!entry) continue;
    if (entry->value && names.try_emplace(*entry->value, entry->name).first->second != entry->name)
      throw InputError{Diagnostic{.file = legend.name,
                                  .line = row.line,
                                  .message = fmt::format(R"(the value {} is assigned to both "{}" and "{}")",
                                                         *entry->value, names[*entry->value], entry->name)}};
    legend.entries.push_back(std::move(*entry));
  }
  if (legend.entries.size() > most_mask_values)
    throw InputError{
        Diagnostic{.file = legend.name, .message = "the file lists more than 65,535 classes, which is the limit"}};
  return legend;
}

std::map<int, int> parse_label_mapping(const std::string& text, std::string_view file_name) {
  const YAML::Node root = load_yaml(text, file_name), node = root["label_mapping"];
  std::map<int, int> mapping;
  if (!node || node.IsNull()) return mapping;
  if (!node.IsMap()) throw yaml_error(file_name, node, "label_mapping must map the values of masks to class ids");
  for (const auto& entry : node) {
    const bool is_void = entry.second.IsNull() || entry.second.Scalar() == "ignore_label";
    const auto from = parse_number(entry.first.Scalar());
    const auto to = is_void ? std::optional<double>{void_value} : parse_number(entry.second.Scalar());
    if (!from || !to || std::max(std::abs(*from), std::abs(*to)) > 0xffff)
      throw yaml_error(file_name, entry.first, "label_mapping takes whole numbers up to 65535, or ignore_label");
    if (*from >= 0) mapping[static_cast<int>(*from)] = *to < 0 ? int{void_value} : static_cast<int>(*to);
  }
  return mapping;
}

LegendText format_legend(const MaskLegend& legend) {
  std::vector<std::pair<MaskValue, MaskClass>> named{legend.classes.begin(), legend.classes.end()};
  std::erase_if(named, [](const auto& entry) { return entry.second.name.empty(); });
  std::ranges::stable_sort(named, {}, [](const auto& entry) { return entry.second.id; });
  const auto lines = [&](const auto& line_of) { return join(named, "\n", line_of) + '\n'; };
  bool counts_up = !named.empty() && named.front().second.role == PixelRole::background;
  for (MaskValue next = 0; const MaskValue value : std::views::keys(named))
    counts_up &= value == next++ || (named.size() == 2 && value == void_value && named[1].second.id == 1);

  const auto has_color = [](const auto& entry) { return entry.second.color.has_value(); };
  if (legend.has_colors || (counts_up && std::ranges::any_of(named, has_color)))
    return {lines([&](const auto& entry) {
              const auto& [value, one] = entry;
              if (!one.color && value != 0 && !legend.has_colors) return one.name + ":::";
              const auto [red, green, blue] = color_of_value(one.color.value_or(value));
              return fmt::format("{}:{},{},{}::", one.name, red, green, blue);
            }),
            true};

  // Names such as "# 1" or "2: b" are only safe behind their values.
  const auto is_plain = [](const auto& entry) {
    return entry.second.name.find_first_of(":,;=|#/{\"") == std::string::npos;
  };
  if (counts_up && std::ranges::all_of(named, is_plain) && has_word(named.front().second.name, "background"))
    return {lines([](const auto& entry) { return entry.second.name; })};
  return {lines([](const auto& entry) { return fmt::format("{}: {}", entry.first, entry.second.name); })};
}

}  // namespace augmill
