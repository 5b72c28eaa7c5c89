#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>
#include <regex>

#include "augmill/error.hpp"
#include "dataset/csv/source.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

class ColumnFinder {
 public:
  explicit ColumnFinder(CsvSource& source) : source_(source), columns_(source.columns) {
    for (const std::string& name : source.header) {
      std::string& key = keys_.emplace_back(lowered(trimmed(name)));
      std::erase_if(key, [](char letter) { return letter == ' ' || letter == '_' || letter == '-' || letter == '.'; });
      // pandas writes the numbers of its rows without a name, and reads them back as "Unnamed: 0".
      is_free_.push_back(!key.empty() && !key.starts_with("unnamed:"));
    }
    is_free_[columns_.file] = false;
  }

  void find(const std::string& label_column) {
    if (!label_column.empty()) {
      columns_.label = csv_column_named(source_.header, label_column, origin());
      if (columns_.label == columns_.file)
        throw InputError{fmt::format("{}: --label-column {} is the column of file names", origin(), label_column)};
      is_free_[*columns_.label] = false;
    }
    find_box();
    find_split();
    find_coordinates();
    find_size();
    if (!columns_.label) find_label();
  }

 private:
  using Names = std::initializer_list<std::string_view>;

  [[nodiscard]] const std::string& origin() const { return source_.files.front().name; }

  [[nodiscard]] std::vector<std::size_t> free_columns(const std::function<bool(std::size_t)>& fits) const {
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < keys_.size(); ++column)
      if (is_free_[column] && fits(column)) found.push_back(column);
    return found;
  }

  [[nodiscard]] std::vector<std::size_t> called(Names names) const {
    return free_columns([&](std::size_t column) { return std::ranges::count(names, keys_[column]) > 0; });
  }

  [[nodiscard]] std::size_t count_cells(std::size_t column, const std::function<bool(std::string_view)>& fits) const {
    return std::ranges::count_if(source_.records, [&](const CsvRecord& record) { return fits(record[column]); });
  }

  [[nodiscard]] bool is_flags(std::size_t column) const { return count_flags(column) == source_.records.size(); }

  [[nodiscard]] std::size_t count_flags(std::size_t column) const {
    if (count_cells(column, [](std::string_view cell) { return !cell.empty(); }) == 0) return 0;
    return count_cells(column, [](std::string_view cell) { return csv_flag(cell).has_value(); });
  }

  std::size_t take(std::size_t column) {
    is_free_[column] = false;
    return column;
  }

  void find_box() {
    const std::array edges{called({"xmin", "x1"}), called({"ymin", "y1"}), called({"xmax", "x2"}),
                           called({"ymax", "y2"})};
    if (!std::ranges::all_of(edges, [](const auto& found) { return found.size() == 1; }) || !called({"x3"}).empty())
      return;
    columns_.box = {take(edges[0][0]), take(edges[1][0]), take(edges[2][0]), take(edges[3][0])};
    const CsvRecord* fractional = nullptr;
    double largest = 0;
    for (const CsvRecord& record : source_.records)
      for (const std::size_t column : *columns_.box) {
        const double value = parse_number(record[column]).value_or(0);
        largest = std::max(largest, value);
        if (fractional == nullptr && value != std::floor(value)) fractional = &record;
      }
    columns_.has_fractions = fractional != nullptr;
    if (fractional != nullptr && largest < 1.5)
      throw InputError{
          fmt::format("{}: the boxes seem to be fractions of the image, since none passes {}\n"
                      "  multiply them by its width and height: they are read as pixels",
                      source_.where(*fractional), largest)};
  }

  void find_split() {
    for (const std::size_t column : called({"split", "set", "subset", "dataset", "partition", "phase"})) {
      const auto odd = std::ranges::find_if(source_.records, [&](const CsvRecord& record) {
        return !record[column].empty() && !split_named(record[column]);
      });
      if (odd == source_.records.end() && !columns_.split) columns_.split = take(column);
      if (odd != source_.records.end() && keys_[column] == "split")
        throw InputError{
            fmt::format("{}: the split is \"{}\", not train, val or test\n  change it, or rename the column",
                        source_.where(*odd), (*odd)[column].substr(0, 40))};
    }
    if (columns_.split) return;
    for (const std::size_t column : called({"isvalid", "isval", "istest", "istrain", "usage"}))
      columns_.warnings.push_back(
          fmt::format("{}: \"{}\" seems to hold images out, but is only copied\n  a column \"split\" with train, val "
                      "or test is read",
                      origin(), source_.header[take(column)]));
  }

  void find_coordinates() {
    const std::regex usual{
        "(b?box|roi|point|kp|keypoint)?(c?[xy](min|max|cent(er|re)|[0-9]{0,3})|cent(er|re)[xy])|"
        "b?box(es)?([wh]|width|height)?|polygon|points|keypoints|segmentation|encodedpixels|rle"};
    const std::regex suffixed{".*[ _.-][xy]", std::regex::icase};
    columns_.coordinates = free_columns([&](std::size_t column) {
      return source_.header[column].size() < 64 &&
             (std::regex_match(keys_[column], usual) || std::regex_match(source_.header[column], suffixed)) &&
             !is_flags(column);
    });
    for (const std::size_t column : columns_.coordinates) take(column);
  }

  [[nodiscard]] bool is_box_width(std::size_t column) const {
    if (!columns_.box)
      return !called({"left"}).empty() || std::ranges::any_of(columns_.coordinates, [&](std::size_t other) {
        return keys_[other] == "x" || keys_[other] == "xmin";
      });
    const auto& box = *columns_.box;
    return std::ranges::all_of(
               source_.records,
               [&](const CsvRecord& record) {
                 const auto value = [&](std::size_t at) { return parse_number(record[at]).value_or(0); };
                 return !source_.has_box(record) || std::abs(value(box[2]) - value(box[0]) - value(column)) <= 1;
               }) &&
           std::ranges::any_of(source_.records,
                               [&](const CsvRecord& record) { return parse_number(record[box[0]]) > 1; });
  }

  void find_size() {
    const auto take_pair = [&](const std::vector<std::size_t>& widths, const std::vector<std::size_t>& heights) {
      if (widths.size() != 1 || heights.size() != 1 || is_flags(widths[0])) return;
      if (columns_.width || (keys_[widths[0]] == "width" && is_box_width(widths[0]))) {
        columns_.coordinates.insert(columns_.coordinates.end(), {take(widths[0]), take(heights[0])});
        return;
      }
      columns_.width = take(widths[0]);
      columns_.height = take(heights[0]);
    };
    take_pair(called({"imagewidth", "imgwidth"}), called({"imageheight", "imgheight"}));
    take_pair(called({"width"}), called({"height"}));
  }

  [[nodiscard]] InputError ambiguity(std::span<const std::size_t> candidates) const {
    return InputError{fmt::format("{}: the class could be in {}\n  choose one with --label-column", origin(),
                                  join(candidates.first(std::min<std::size_t>(candidates.size(), 30)), " or ",
                                       [&](std::size_t column) { return trimmed(source_.header[column]); }))};
  }

  void find_label() {
    const std::vector<std::size_t> rest = free_columns([](std::size_t) { return true; });
    std::vector<std::size_t> found =
        called({"label", "labels", "class", "classes", "category", "labelname", "classname", "categoryname"});
    if (found.empty()) found = called({"labelid", "classid", "categoryid"});
    if (found.empty() && columns_.box) found = called({"name"});
    if (found.empty() && !columns_.box && find_flags(rest)) return;
    if (found.empty()) found = rest;
    if (found.size() > 1) throw ambiguity(found);
    if (!found.empty()) columns_.label = found.front();
    if (found.empty() && !columns_.box)
      throw InputError{
          fmt::format("{}: has no column of classes, and none called xmin, ymin, xmax and ymax\n"
                      "  name it with --label-column, or give --labels none",
                      origin())};
  }

  bool find_flags(std::span<const std::size_t> rest) {
    const std::vector<std::size_t> flags = free_columns([&](std::size_t column) { return is_flags(column); });
    if (flags.size() < 2) return false;
    // One slip of the hand must not turn a class into a column that is only carried along.
    for (const std::size_t column : rest) {
      const auto odd =
          std::ranges::find_if(source_.records, [&](const CsvRecord& one) { return !csv_flag(one[column]); });
      const std::size_t written = count_cells(column, [](std::string_view cell) { return !cell.empty(); });
      const std::size_t others = source_.records.size() - count_flags(column);
      if (odd != source_.records.end() && 4 * others <= written)
        throw InputError{
            fmt::format("{}: {} is \"{}\", not 0 or 1\n  correct it, or name one column with --label-column",
                        source_.where(*odd), source_.header[column], (*odd)[column].substr(0, 40))};
    }
    columns_.flags = flags;
    warn_of_text_column(rest);
    return true;
  }

  // Columns of 0 and 1 that leave a row without a class may only be attributes, beside a column of names.
  void warn_of_text_column(std::span<const std::size_t> rest) {
    const auto has_class = [&](const CsvRecord& record) {
      return std::ranges::any_of(columns_.flags, [&](std::size_t column) { return csv_flag(record[column]) == true; });
    };
    const auto text = std::ranges::find_if(rest, [&](std::size_t column) {
      return !is_flags(column) && count_cells(column, [](std::string_view cell) {
                                    return !cell.empty() && !parse_number(cell);
                                  }) == source_.records.size();
    });
    if (text != rest.end() && !std::ranges::all_of(source_.records, has_class))
      columns_.warnings.push_back(fmt::format(
          "{}: the columns of 0 and 1 are taken for classes\n  if the class is in \"{}\", give it as --label-column",
          origin(), source_.header[*text]));
  }

  const CsvSource& source_;
  CsvColumns& columns_;
  std::vector<std::string> keys_;  // "xmin" for "X_min".
  std::vector<bool> is_free_;
};

}  // namespace

std::optional<bool> csv_flag(std::string_view cell) {
  const std::optional<double> number = parse_number(cell);
  if (number == 1 || lowered(cell) == "true") return true;
  if (number == 0 || cell.empty() || lowered(cell) == "false") return false;
  return std::nullopt;
}

void find_csv_columns(CsvSource& source, const std::string& label_column) { ColumnFinder{source}.find(label_column); }

}  // namespace augmill
