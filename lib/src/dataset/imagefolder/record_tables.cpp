#include "dataset/imagefolder/record_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <any>
#include <functional>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/csv/coordinates.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

using RecordCells = std::vector<std::string>;

std::string cell_of_value(JsonView value) { return value.is_null() ? "" : value.string(); }

// `header` ends with the column of images, which has no cells. `rows_of` returns the rows of one record.
CsvSource tabulate_records(const Reading& reading, const RecordSet& set, RecordCells header,
                           const std::function<std::vector<RecordCells>(const JsonMembers&)>& rows_of) {
  CsvSource table{.header = std::move(header)};
  table.columns.file = table.header.size() - 1;
  const std::vector<Sample>& samples = reading.dataset.samples;
  for (std::uint32_t image = 0; image < samples.size(); ++image) {
    if (samples[image].record == Sample::no_record) continue;
    const ImageRecord& record = set.records[samples[image].record];
    const auto line = static_cast<std::size_t>(record.line);
    if (table.files.empty() || table.files.back().name != record.file)
      table.files.push_back({.name = std::string{record.file}, .header_line = 0});
    for (RecordCells& cells : rows_of(record.json.members())) {
      cells.resize(table.header.size());
      table.records.push_back({{std::move(cells), line}, static_cast<std::uint32_t>(table.files.size() - 1), image});
    }
  }
  for (std::size_t column = 0; column < table.header.size() && !table.files.empty(); ++column)
    table.files.front().columns.push_back(column);
  return table;
}

bool is_json_number(std::string_view cell) try {
  return parse_number(cell) && JsonView::parse(cell).number();
} catch (const InputError&) {
  return false;  // Such as 007.
}

}  // namespace

std::vector<std::string> read_splits_and_groups(Reading& reading, RecordSet& set, std::span<const std::string> keys) {
  if (keys.empty() && reading.input.group_column.empty()) return {};
  RecordCells header{keys.begin(), keys.end()};
  header.emplace_back("file_name");
  CsvSource table = tabulate_records(reading, set, std::move(header), [&](const JsonMembers& members) {
    RecordCells cells;
    for (const std::string& key : keys) cells.push_back(cell_of_value(member(members, key)));
    return std::vector<RecordCells>{std::move(cells)};
  });
  if (table.records.empty()) return {};
  FreeColumns free{table, reading};
  find_group_columns(free);
  find_split_columns(free);
  // Beside boxes, a size that is not the image's has to fail the image.
  if (!set.form.objects.empty()) table.columns.shapes.box.emplace();
  Coordinates{free}.find_size();

  const CsvColumns& columns = table.columns;
  if (columns.width && columns.height) {
    set.form.width = table.header[*columns.width];
    set.form.height = table.header[*columns.height];
  }
  for (const CsvRecord& record : table.records) {
    Sample& sample = reading.dataset.samples[record.image];
    sample.split = stated_split(table, record, sample.split).value_or(sample.split);
    if (sample.group.empty()) sample.group = stated_group(table, record);
  }
  std::vector<std::string> of_splits;
  of_splits.reserve(columns.splits.size());
  for (const CsvSplitColumn& split : columns.splits) of_splits.push_back(table.header[split.column]);
  return of_splits;
}

bool settle_record_boxes(Reading& reading, RecordSet& set, bool is_xywh) {
  RecordForm& form = set.form;
  using enum BoxPart;
  form.box = {.columns = {0}, .parts = {left, top, width, height}};
  if (is_xywh && reading.input.box_format.empty()) return true;
  const auto rows_of = [&](const JsonMembers& members) {
    std::vector<RecordCells> rows;
    try {
      for (const JsonMembers& object : objects_in_record(member(members, form.objects)))
        if (const JsonView box = member(object, form.bbox); !box.is_null() && box.text() != "[]") {
          rows.push_back({std::string{box.text()}, cell_of_value(member(members, form.width)),
                          cell_of_value(member(members, form.height))});
          form.keys_box_parts |= box.is_object();
        }
    } catch (const InputError&) {
      rows.clear();  // It fails by name when it is read.
    }
    return rows;
  };
  CsvSource table = tabulate_records(reading, set, {form.bbox, form.width, form.height, "file_name"}, rows_of);
  if (table.records.empty()) return true;
  FreeColumns free{table, reading};
  if (!form.width.empty()) {
    table.columns.width = free.take(1);
    table.columns.height = free.take(2);
  }
  Coordinates coordinates{free};
  find_box_and_size(free, coordinates);
  const std::optional<CsvBox>& box = table.columns.shapes.box;
  if (box && !box->list) form.box = *box;
  return box && !box->list;
}

const CsvSource* table_of_images(const DatasetInfo& info) {
  const auto* table = std::any_cast<std::shared_ptr<const CsvSource>>(&info.native);
  if (table == nullptr || !(*table)->columns.shapes.empty()) return nullptr;
  return std::ranges::all_of((*table)->by_image, [](const auto& rows) { return rows.size() < 2; }) ? table->get()
                                                                                                   : nullptr;
}

std::shared_ptr<const RecordSet> records_of_table(const CsvSource& table, bool has_captions) {
  // As JSON has it, without its quotes. It must not pass for one of the keys that augmill writes.
  const auto key_of_column = [&](std::string_view name) {
    const bool is_taken = is_listed(name, "file_name label label_id objects weights") || name.ends_with("_file_name") ||
                          (has_captions && name == "text");
    const std::string key = json_string(name);
    return key.substr(1, key.size() - 2) + (is_taken ? "_column" : "");
  };
  const CsvColumns& columns = table.columns;
  const auto set = std::make_shared<RecordSet>();
  if (columns.label) set->form.label.id = "label";  // Classes that are numbers stay numbers.
  if (columns.width) set->form.width = key_of_column(table.name_of(*columns.width));
  if (columns.height) set->form.height = key_of_column(table.name_of(*columns.height));

  std::vector<std::string> members(table.by_image.size());
  const auto cell_of = [&](std::size_t image, std::size_t column) {
    return table.by_image[image].empty() ? std::string_view{} : table.records[table.by_image[image].front()][column];
  };
  for (const std::size_t column : carried_csv_columns(table)) {
    if (column == columns.caption) continue;
    CarriedKey& carried = set->carried.emplace_back();
    carried.key = key_of_column(table.name_of(column));
    carried.example = JsonView::parse(R"("")");  // For an image without a row.
    // A column with gaps is text, since `datasets` finds no type in a split that has only nulls.
    bool has_numbers = true;
    for (std::size_t image = 0; has_numbers && image < members.size(); ++image) {
      has_numbers = is_json_number(cell_of(image, column));
      carried.has_fractions |= cell_of(image, column).find_first_of(".eE") != std::string_view::npos;
    }
    for (std::size_t image = 0; image < members.size(); ++image) {
      const std::string_view cell = cell_of(image, column);
      members[image] += fmt::format(R"({}"{}":{})", members[image].empty() ? "" : ",", carried.key,
                                    has_numbers ? std::string{cell} : json_string(cell));
    }
  }
  for (const std::string& own : members)
    set->records.push_back({.json = JsonView::parse(set->texts.emplace_back('{' + own + '}'))});
  return set;
}

}  // namespace augmill
