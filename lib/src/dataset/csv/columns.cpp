// The columns that are about a whole image: its other files, its split, its group and its side.

#include "dataset/csv/columns.hpp"

#include <fmt/core.h>

#include <array>
#include <set>
#include <unordered_map>
#include <utility>

#include "dataset/layout/splits.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

// A cell that names a file would go stale, as outputs have other names than their inputs.
void find_path_columns(FreeColumns& free) {
  CsvSource& source = free.source();
  Reading& reading = free.reading();
  const ImageIndex masks{reading.claimed_as(Role::mask)}, pairs{reading.claimed_as(Role::pair)};
  for (const std::size_t column : free.all()) {
    const auto first = std::ranges::find_if(source.records, [&](const CsvRecord& one) { return !one[column].empty(); });
    if (first == source.records.end() || (*first)[column].find("://") != std::string_view::npos) continue;
    const std::string_view cell = (*first)[column], name = source.name_of(column);
    const auto file_in = [&](const ImageIndex& index, const CsvRecord& record) {
      const std::string& table = source.files[record.file].name;
      const auto chosen = index.choose(index.find(record[column], folder_prefix(table)),
                                       reading.dataset.samples[record.image].name, std::nullopt);
      return chosen ? index.images()[*chosen] : File{};
    };
    const auto is_alias = [&](const CsvRecord& record) {
      const File own = reading.dataset.samples[record.image].image;
      return record[column].empty() || file_stem(own.name()) == record[column] ||
             base_name(own.name()) == base_name(with_slashes(record[column]));
    };
    const auto names_file_of = [&](const ImageIndex& index) {
      const File file = is_image_name(cell) ? file_in(index, *first) : File{};
      return file && rank_path(cell, file) > rank_path(cell, reading.dataset.samples[first->image].image);
    };
    const bool is_mask = is_image_name(cell) && is_mask_header(name) && file_in(masks, *first);

    if (!source.columns.mask &&
        (is_mask || names_file_of(masks) || (is_mask_header(name) && names_file_of(reading.images)))) {
      source.columns.mask = free.take(column);
      for (const CsvRecord& record : source.records) {
        if (is_missing_value(record[column])) continue;
        File file = file_in(masks, record);
        if (!file) file = file_in(reading.images, record);
        if (!file || file == reading.dataset.samples[record.image].image)
          file = reading.files.expect(std::string{base_name(with_slashes(record[column]))} + " (missing)");
        if (source.paired_files.try_emplace({record.image, column}, file).first->second.name() != file.name())
          throw source.error(record, fmt::format("the row gives {} a second mask", record[source.columns.file]),
                             "Give each image one mask. If each object has its own mask, use --masks with a pattern.");
      }
    } else if (names_file_of(pairs)) {
      source.columns.pairs.push_back(free.take(column));
      for (const CsvRecord& record : source.records)
        source.paired_files.try_emplace({record.image, column}, file_in(pairs, record));
    } else if ((is_image_name(cell) || is_image_header(name)) && std::ranges::all_of(source.records, is_alias)) {
      source.columns.aliases.push_back(free.take(column));
    } else if (!reading.is_own_output && (names_file_of(reading.images) || names_file_of(masks))) {
      reading.retry.ignore_columns.emplace_back(source.name_of(free.take(column)));
      reading.refuse(source.about(
          column,
          fmt::format("the column \"{}\" names other images, such as {}, whose names will be different in OUTPUT", name,
                      cell),
          "If they belong with the images, give --pair or --masks. Otherwise leave the column out with "
          "--ignore-column."));
    }
  }
}

// "val", "val2017" and "PublicTest" are names of splits, and "test tube" is none.
std::optional<Split> split_of_cell(std::string_view cell) {
  if (const auto split = split_named(cell); split || cell.size() > 24) return split;
  const auto is_plain = [](const std::string& word) {
    return split_in_words(word) || parse_number(word) || is_listed(word, "public private set data images split");
  };
  return std::ranges::all_of(name_words(cell), is_plain) ? split_in_words(cell) : std::nullopt;
}

// A bare "train" among other columns of 0 and 1 is a class.
std::optional<Split> split_of_flag(const FreeColumns& free, std::size_t column, bool has_other_flags) {
  const std::string& key = free.key(column);
  if (!key.starts_with("is")) return has_other_flags || key == "valid" ? std::nullopt : split_named(key);
  if (has_other_flags && key == "istrain" && !free.called("isbus iscar").empty()) return std::nullopt;
  return split_named(key.substr(2, key.rfind("image") == std::string::npos ? key.size() : key.rfind("image") - 2));
}

bool holds_split_names(const FreeColumns& free, std::size_t column) {
  const std::string& key = free.key(column);
  const bool is_named =
      is_listed(key, "split splits set subset dataset datasets partition phase usage mode stage fold") ||
      has_word(free.source().name_of(column), "split");
  if (is_class_key(key) || (!is_named && free.holds_flags(column))) return false;
  std::set<Split> splits;
  const CsvRecord* other = nullptr;
  std::unordered_map<std::string_view, std::optional<Split>> known;
  for (const CsvRecord& record : free.source().records) {
    if (record[column].empty() || known.contains(record[column])) continue;
    if (const auto split = known[record[column]] = split_of_cell(record[column]))
      splits.insert(*split);
    else if (other == nullptr)
      other = &record;
    if (known.size() > 64) break;
  }
  if (other == nullptr) return !splits.empty() && (is_named || splits.size() > 1);
  if (splits.size() < (is_named ? 1U : 2U) && key != "split" && key != "partition") return false;
  throw free.source().error(
      *other, fmt::format(R"(the split is "{}", not train, val or test)", (*other)[column].substr(0, 40)),
      fmt::format(R"(Correct the cell. If "{}" holds no splits, leave it out with --ignore-column.)",
                  free.source().name_of(column)));
}

void find_side_columns(FreeColumns& free) {
  for (const std::size_t column : free.all())
    if (is_side_key(free.source().name_of(column)) &&
        free.mostly_holds(column, [](std::string_view cell) { return other_side(cell) != cell; }))
      free.source().columns.sides.push_back(column);
}

std::optional<Split> split_in_cell(const CsvSplitColumn& column, const CsvRow& row) {
  const std::string_view cell = row[column.column];
  if (!column.flag) return cell.empty() ? std::nullopt : split_of_cell(cell);
  return csv_flag(cell).value_or(false) ? column.flag : std::nullopt;
}

}  // namespace

void find_split_columns(FreeColumns& free) {
  CsvSource& source = free.source();
  const FreeColumns::Columns flags = free.where([&](std::size_t column) { return free.holds_flags(column); });
  const bool has_other_flags = std::ranges::any_of(flags, [&](std::size_t column) {
    return !split_of_flag(free, column, false) && !is_class_key(free.key(column));
  });
  for (const std::size_t column : free.all()) {
    const auto flag = split_of_flag(free, column, has_other_flags);
    const CsvRecord* odd = flag ? free.find(column, [](std::string_view cell) { return !csv_flag(cell); }) : nullptr;
    if (odd != nullptr && free.key(column).starts_with("is"))
      throw source.error(
          *odd, fmt::format(R"({} is "{}", not true or false)", source.name_of(column), (*odd)[column].substr(0, 40)),
          "Correct the cell.");
    if (flag && odd == nullptr)
      source.columns.splits.push_back({free.take(column), flag});
    else if (holds_split_names(free, column))
      source.columns.splits.push_back({free.take(column)});
  }
  // As the columns of several folds do.
  for (const CsvRecord& record : source.records) {
    const CsvSplitColumn* first = nullptr;
    for (const CsvSplitColumn& column : source.columns.splits) {
      const auto split = split_in_cell(column, record);
      if (split && first == nullptr) first = &column;
      if (!split || split == split_in_cell(*first, record)) continue;
      Reading& reading = free.reading();
      for (const CsvSplitColumn& other : source.columns.splits)
        if (&other != first) reading.retry.ignore_columns.emplace_back(source.name_of(other.column));
      reading.refuse(source
                         .error(record,
                                fmt::format(R"(the columns "{}" and "{}" give different splits)",
                                            source.name_of(first->column), source.name_of(column.column)),
                                "Leave one of them out with --ignore-column.")
                         .diagnostic());
      return;
    }
  }
}

// The widest kind of group comes first: a patient has several lesions.
void find_group_columns(FreeColumns& free) {
  CsvSource& source = free.source();
  if (const std::string& asked = free.reading().input.group_column; !asked.empty()) {
    source.columns.groups = {free.take(require_csv_column(source.header, asked, source.files.front().name))};
    return;
  }
  const auto is_per_image = [&](std::size_t column) {
    std::unordered_map<std::uint32_t, std::string_view> values;
    return std::ranges::all_of(source.records, [&](const CsvRecord& record) {
      return values.try_emplace(record.image, record[column]).first->second == record[column];
    });
  };
  // Among other columns of 0 and 1, "group" says whether the image shows one.
  const auto is_flag = [&](std::size_t column) {
    return !free.key(column).ends_with("id") && free.holds_flags(column);
  };
  for (const std::string_view kind :
       split_words("patient subject participant person case study exam lesion slide video "
                   "clip sequence seq scene session series group")) {
    const std::string_view alone = kind == "patient"                                    ? "patient pid"
                                   : is_listed(kind, "subject participant video group") ? kind
                                                                                        : "";
    for (const std::size_t column : free.called(
             fmt::format("{0}id {0}uid {0}instanceuid {0}name {0}no {0}nr {0}num {0}number {0}code {1}", kind, alone)))
      if (is_per_image(column) && !(is_flag(column) && free.where(is_flag).size() > 2))
        source.columns.groups.push_back(free.take(column));
  }
}

bool is_side_key(std::string_view name) { return has_word(name, "laterality side hand handedness eye"); }

std::string_view other_side(std::string_view cell) {
  constexpr auto sides =
      std::to_array<std::string_view>({"L", "R", "l", "r", "left", "right", "Left", "Right", "LEFT", "RIGHT"});
  const auto found = std::ranges::find(sides, cell);
  return found == sides.end() ? cell : sides.at(static_cast<std::size_t>(found - sides.begin()) ^ 1U);
}

FreeColumns::FreeColumns(CsvSource& source, Reading& reading) : source_(source), reading_(reading) {
  for (const std::string& name : source.header) {
    std::string& key = keys_.emplace_back();
    for (const std::string& word : name_words(name)) key += word;
    // pandas writes the numbers of its rows without a name, and reads them back as "Unnamed: 0".
    is_free_.push_back(!key.empty() && !name.starts_with("Unnamed: "));
  }
  take(source.columns.file);
}

FreeColumns::Columns FreeColumns::where(const std::function<bool(std::size_t)>& fits) const {
  Columns found;
  for (std::size_t column = 0; column < keys_.size(); ++column)
    if (is_free_[column] && fits(column)) found.push_back(column);
  return found;
}

FreeColumns::Columns FreeColumns::all() const {
  return where([](std::size_t) { return true; });
}

FreeColumns::Columns FreeColumns::called(std::string_view keys) const {
  return where([&](std::size_t column) { return is_listed(keys_[column], keys); });
}

std::size_t FreeColumns::take(std::size_t column) {
  is_free_[column] = false;
  return column;
}

std::string_view FreeColumns::first(std::size_t column) const {
  const CsvRecord* record = find(column, [](std::string_view) { return true; });
  return record != nullptr ? (*record)[column] : std::string_view{};
}

bool FreeColumns::holds_flags(std::size_t column) const {
  return holds(column, [](std::string_view cell) { return csv_flag(cell).has_value(); });
}

bool FreeColumns::mostly_holds(std::size_t column, const std::function<bool(std::string_view)>& fits) const {
  constexpr int enough = 256;
  int seen = 0, fitting = 0;
  for (auto record = source_.records.begin(); record != source_.records.end() && seen < enough; ++record) {
    if (is_missing_value((*record)[column])) continue;
    ++seen;
    if (fits((*record)[column])) ++fitting;
  }
  return seen > 0 && 2 * fitting >= seen;
}

bool is_caption_key(std::string_view name) { return is_listed(to_lower(name), "text caption prompt"); }

std::optional<Split> stated_split(const CsvSource& source, const CsvRecord& record, Split by_folder) {
  bool is_not_train = false, flags_val = false;
  for (const CsvSplitColumn& column : source.columns.splits) {
    if (const auto split = split_in_cell(column, record)) return split;
    is_not_train |= column.flag == Split::train && !record[column.column].empty();
    flags_val |= column.flag == Split::val;
  }
  if (!is_not_train) return std::nullopt;
  const bool is_test = flags_val || source.files[record.file].split == Split::test || by_folder == Split::test;
  return is_test ? Split::test : Split::val;
}

std::string stated_group(const CsvSource& source, const CsvRecord& record) {
  for (const std::size_t column : source.columns.groups)
    if (!is_missing_value(record[column]) && record[column] != "-1")
      return fmt::format("{} {}", source.name_of(column), record[column]);
  return {};
}

void find_csv_columns(CsvSource& source, Reading& reading) {
  FreeColumns free{source, reading};
  // What `--to csv` writes has one class in a cell, whatever the class is called.
  const bool is_own_table = reading.is_own_output && source.header == std::vector<std::string>{"filename", "label"};
  const std::string asked = is_own_table ? "label" : reading.input.label_column;
  if (!asked.empty() && (asked != "none" || find_csv_column(source.header, asked))) {
    const std::size_t label = require_csv_column(source.header, asked, source.files.front().name);
    if (label == source.columns.file)
      throw InputError{source.about(label,
                                    fmt::format("the column \"{}\" names the images, and not their classes", asked),
                                    "Name the column of classes with --label-column.")};
    source.columns.label = free.take(label);
  }
  find_group_columns(free);
  find_path_columns(free);
  find_shape_columns(free);
  find_split_columns(free);
  find_class_columns(free, !is_own_table);
  find_side_columns(free);
  // Only in a Hugging Face folder is it certain that such a column describes the whole image.
  if (to_lower(base_name(source.files.front().name)) == "metadata.csv" && source.columns.shapes.empty())
    for (const std::size_t column : free.all())
      if (!source.columns.caption && is_caption_key(free.key(column))) source.columns.caption = column;
}

}  // namespace augmill
