#include "dataset/imagefolder/record_tables.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "dataset/csv/coordinates.hpp"
#include "dataset/reading.hpp"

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

}  // namespace augmill
