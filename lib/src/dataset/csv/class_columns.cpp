// Finds the columns that hold the classes, and reads the classes of each record.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "annotation/keypoint_symmetry.hpp"
#include "dataset/csv/columns.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

constexpr std::string_view class_name_keys =
    "label labels class classes category categories labelname classname categoryname findinglabels tags";
constexpr std::string_view class_id_keys = "labelid classid categoryid classindex labelindex";
constexpr std::string_view target_keys = "target targets attributeids";
constexpr std::string_view class_subject_keys = "diagnosis dx species breed genre genres";

// A column with one of these words in its name describes an image, and is no class.
constexpr std::string_view metadata_words =
    "source domain site author annotator by score confidence conf weight date time timestamp url license note notes "
    "comment comments caption captions text prompt description title age boneage count price rating sex gender fold "
    "kfold index idx width height size hash path file filename";

std::vector<std::string_view> split_cell(std::string_view cell, const CsvList& list) {
  const char separator = list.separator.find(',') != std::string::npos ? ',' : list.separator.front();
  const std::string_view padding = list.open.empty() ? " " : " []'\"";
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 0; start <= cell.size(); start = end + 1) {
    end = std::min(cell.find(separator, start), cell.size());
    std::string_view part = cell.substr(start, end - start);
    part.remove_prefix(std::min(part.find_first_not_of(padding), part.size()));
    if (!part.empty()) parts.push_back(part.substr(0, part.find_last_not_of(padding) + 1));
  }
  return parts;
}

class ClassFinder {
 public:
  explicit ClassFinder(FreeColumns& free)
      : free_(free), source_(free.source()), columns_(source_.columns), info_(free.reading().dataset.info) {}

  void find(bool may_list_classes) {
    const bool is_asked = columns_.label || free_.reading().input.label_column == "none";
    const bool lists_boxes = columns_.shapes.box && columns_.shapes.box->list;
    if (!is_asked && !lists_boxes && !find_named_label() && !find_flags()) find_other_label();
    if (columns_.label) {
      find_twins(*columns_.label);
      if (may_list_classes && columns_.shapes.empty()) find_list(*columns_.label, is_asked);
      if (columns_.shapes.empty()) check_confidence();
    }
    read_classes();
  }

 private:
  using Columns = FreeColumns::Columns;

  // The rows are then only carried, and work that uses the classes is refused.
  void doubt(Diagnostic reason, std::optional<std::size_t> likeliest) {
    if (likeliest) {
      Input retry = free_.reading().retry;
      retry.label_column = source_.name_of(*likeliest);
      reason.retry = std::make_shared<const Input>(std::move(retry));
    }
    info_.class_doubt = std::move(reason);
  }

  void doubt_between(const Columns& candidates, std::string_view others = {}) {
    const auto listed = std::span{candidates}.first(std::min<std::size_t>(candidates.size(), 30));
    doubt(
        source_.about(candidates.front(),
                      fmt::format("the class could be in {}{}",
                                  join(listed, " or ", [&](std::size_t one) { return source_.name_of(one); }), others),
                      "Choose a column with --label-column, or give --label-column none."),
        candidates.front());
  }

  [[nodiscard]] bool holds_measures(std::size_t column) const {
    const auto is_fractional = [](std::string_view cell) {
      std::string text{cell.substr(0, 32)};
      std::ranges::replace(text, ',', '.');
      const double number = parse_number(text).value_or(0);
      return number != std::floor(number) && (text == cell || cell.find(',') + 2 < cell.size());
    };
    return free_.mostly_holds(column, [](std::string_view cell) {
      return numbers_in(cell).size() == tokens_in(cell).size();
    }) && free_.find(column, is_fractional) != nullptr;
  }

  // Classes repeat, and are no sentences.
  [[nodiscard]] bool may_hold_classes(std::size_t column) const {
    if (has_word(source_.name_of(column), metadata_words) || free_.first(column).empty() || holds_measures(column) ||
        free_.mostly_holds(
            column, [](std::string_view cell) { return split_words(cell).size() > 4 || split_lines(cell).size() > 1; }))
      return false;
    std::unordered_set<std::string_view> values;
    for (const CsvRecord& record : source_.records) values.insert(record[column]);
    return source_.records.size() < 50 || 10 * values.size() < 9 * source_.records.size();
  }

  // Whether each value of one column goes with one value of the other.
  [[nodiscard]] bool are_twins(std::size_t one, std::size_t other) const {
    std::unordered_map<std::string_view, std::string_view> there, back;
    return std::ranges::all_of(source_.records, [&](const CsvRecord& record) {
      return there.try_emplace(record[one], record[other]).first->second == record[other] &&
             back.try_emplace(record[other], record[one]).first->second == record[one];
    });
  }

  bool find_named_label() {
    const std::string_view of_objects = columns_.shapes.empty() ? "" : "name";
    for (const std::string_view keys : {class_name_keys, class_id_keys, target_keys, class_subject_keys, of_objects}) {
      Columns found = free_.called(keys);
      std::erase_if(found, [&](std::size_t column) { return holds_measures(column); });
      if (found.empty()) continue;
      // Names come before numbers.
      std::ranges::stable_partition(found, [&](std::size_t column) { return !parse_number(free_.first(column)); });
      if (std::ranges::all_of(found, [&](std::size_t column) { return are_twins(found.front(), column); }))
        columns_.label = free_.take(found.front());
      else
        doubt_between(found);
      return true;
    }
    return false;
  }

  bool find_flags() {
    const Columns flags = free_.where([&](std::size_t column) { return free_.holds_flags(column); });
    if (flags.size() < 2 || !columns_.shapes.empty()) return false;
    for (const std::size_t column : flags) free_.take(column);
    // One slip of the hand must not turn a class into a column that is only carried.
    for (const std::size_t column : free_.all()) {
      const auto is_flag = [](std::string_view cell) { return csv_flag(cell).has_value(); };
      const CsvRecord* odd = free_.find(column, std::not_fn(is_flag));
      if (odd == nullptr || has_word(source_.name_of(column), metadata_words) || !free_.mostly_holds(column, is_flag))
        continue;
      doubt(source_
                .error(*odd,
                       fmt::format(R"({} is "{}", not 0 or 1)", source_.name_of(column), (*odd)[column].substr(0, 40)),
                       "Correct the cell, or name one column of classes with --label-column.")
                .diagnostic(),
            std::nullopt);
      return true;
    }
    // Columns of 0 and 1 that leave a row without a class may only be attributes, beside a column of names.
    const Columns names =
        free_.where([&](std::size_t column) { return !parse_number(free_.first(column)) && may_hold_classes(column); });
    const auto lacks_class = [&](const CsvRecord& record) {
      return !record[flags.front()].empty() &&
             std::ranges::none_of(flags, [&](std::size_t column) { return csv_flag(record[column]) == true; });
    };
    if (!names.empty() && std::ranges::any_of(source_.records, lacks_class))
      doubt_between(names, ", or in the columns of 0 and 1");
    else
      columns_.flags = flags;
    return true;
  }

  void find_other_label() {
    if (columns_.mask || info_.kind == LabelKind::masks) return;
    const Columns found = free_.where([&](std::size_t column) {
      return may_hold_classes(column) && (columns_.shapes.empty() || !free_.holds_flags(column));
    });
    if (found.size() == 1) columns_.label = free_.take(found.front());
    if (found.size() > 1) doubt_between(found);
  }

  void find_twins(std::size_t label) {
    columns_.label_twins = free_.where([&](std::size_t column) {
      return (is_class_key(free_.key(column)) || has_word(source_.name_of(column), "class label category")) &&
             are_twins(label, column);
    });
  }

  // A cell lists classes if it has brackets or bars, or if its parts are classes of other rows. "sea lion" is one
  // class.
  void find_list(std::size_t label, bool is_asked) {
    std::set<std::string_view> cells;
    for (const CsvRecord& record : source_.records)
      if (!record[label].empty()) cells.insert(record[label]);
    const auto is_bracketed = [](std::string_view cell) { return cell.starts_with('[') && cell.ends_with(']'); };
    if (!cells.empty() && std::ranges::all_of(cells, is_bracketed)) {
      const std::string_view example = *cells.begin();
      const std::string quote{example.substr(1, example[1] == '\'' || example[1] == '"' ? 1 : 0)};
      columns_.label_list = {'[' + quote, fmt::format("{0}, {0}", quote), quote + ']'};
      return;
    }
    for (const char separator : {'|', ';', ',', ' '}) {
      const CsvList list{.separator = {separator}};
      std::size_t lists = 0, of_classes = 0, with_a_class = 0;
      std::string_view example;
      for (const std::string_view cell : cells) {
        const std::vector<std::string_view> parts = split_cell(cell, list);
        if (parts.size() < 2) continue;
        const auto is_class = [&](std::string_view part) { return cells.contains(part); };
        const auto is_id = [](std::string_view part) { return parse_number(part).has_value(); };
        ++lists;
        if (std::ranges::all_of(parts, is_class) || std::ranges::all_of(parts, is_id)) ++of_classes;
        if (std::ranges::none_of(parts, is_class)) continue;
        ++with_a_class;
        example = cell;
      }
      if (lists == 0) continue;
      const std::string& key = free_.key(label);
      const bool is_plural = key.ends_with('s') && !is_listed(key, "class diagnosis species status");
      if (separator == '|' || of_classes == lists || key == "tags" || (is_plural && separator != ' ')) {
        columns_.label_list = list;
        if (separator == ',' && example.find(", ") != std::string_view::npos) columns_.label_list->separator = ", ";
        return;
      }
      // Among hundreds of names, a few are made of others by chance.
      if (is_asked || (4 * of_classes < lists && (!is_plural || 4 * with_a_class < lists))) continue;
      doubt(source_.about(label, fmt::format(R"("{}" could be one class or several)", example.substr(0, 80)),
                          fmt::format("If each cell is one class, give --label-column {}. Otherwise put | between "
                                      "the classes of a cell.",
                                      source_.name_of(label))),
            std::nullopt);
      return;
    }
  }

  // In Open Images, a row with a confidence of 0 says that the class is absent.
  void check_confidence() {
    for (const std::size_t column : free_.called("confidence"))
      if (const CsvRecord* absent = free_.find(column, [](std::string_view cell) { return parse_number(cell) == 0; });
          absent != nullptr && free_.holds_flags(column))
        doubt(source_
                  .error(*absent, "the row has a confidence of 0, which may mean that the class is absent",
                         "Delete such rows, or leave the column out with --ignore-column.")
                  .diagnostic(),
              std::nullopt);
  }

  // A category's native record is its name as read, by which the writer finds its rows after a renaming.
  CategoryRef category_named(std::string_view text, const CsvRecord& record, std::optional<std::int64_t> id = {}) {
    if (CategoryRef known = info_.categories.named(text)) return known;
    const std::string name = read_class_name(text, source_.files[record.file].name, static_cast<int>(record.line));
    Category category{.id = id, .name = name, .native = name};
    for (const CsvPoint& point : columns_.shapes.points) category.keypoints.push_back(point.name);
    if (!category.keypoints.empty()) category.flip_index = infer_flip_index(category.keypoints);
    source_.record_of_class[name] = &record - source_.records.data();
    return info_.categories.add(std::move(category));
  }

  void read_classes() {
    std::vector<CategoryRef> flagged;
    flagged.reserve(columns_.flags.size());
    for (const std::size_t column : columns_.flags)
      flagged.push_back(category_named(name_in_cell(source_.name_of(column)), source_.records.front(), column));
    const bool has_shapes = !columns_.shapes.empty();
    for (CsvRecord& record : source_.records) {
      for (std::size_t flag = 0; flag < flagged.size(); ++flag)
        if (csv_flag(record[columns_.flags[flag]]).value_or(false)) record.classes.push_back(flagged[flag]);
      if (has_shapes && !columns_.shapes.are_in(record)) continue;
      if (!columns_.label) {
        if (has_shapes) record.classes = {category_named("object", record)};
      } else if (const std::string_view cell = name_in_cell(record[*columns_.label]); columns_.label_list) {
        for (const std::string_view part : split_cell(cell, *columns_.label_list))
          record.classes.push_back(category_named(part, record));
      } else if (!cell.empty()) {
        record.classes = {category_named(cell, record)};
      }
    }
  }

  FreeColumns& free_;
  CsvSource& source_;
  CsvColumns& columns_;
  DatasetInfo& info_;
};

}  // namespace

bool is_class_key(std::string_view key) {
  return is_listed(key, class_name_keys) || is_listed(key, class_id_keys) || is_listed(key, target_keys);
}

void find_class_columns(FreeColumns& columns, bool may_list_classes) { ClassFinder{columns}.find(may_list_classes); }

}  // namespace augmill
