#include "dataset/csv/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/csv/columns.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

// For boxes, the columns that TensorFlow's tutorials and Roboflow have.
std::shared_ptr<const CsvSource> source_for(const DatasetInfo& info) {
  // The objects that are made of masks have no place in the rows that were read.
  if (const auto* read = std::any_cast<std::shared_ptr<const CsvSource>>(&info.native);
      read != nullptr && (info.kind != LabelKind::objects || !(*read)->columns.shapes.empty()))
    return *read;
  if (info.kind == LabelKind::classes)
    return std::make_shared<const CsvSource>(CsvSource{.header = {"filename", "label"}, .columns = {.label = 1}});
  using enum BoxPart;
  const CsvBox box{.columns = {4, 5, 6, 7}, .parts = {left, top, right, bottom}, .units = {.has_decimals = true}};
  return std::make_shared<const CsvSource>(
      CsvSource{.header = {"filename", "width", "height", "class", "xmin", "ymin", "xmax", "ymax"},
                .columns = {.width = 1, .height = 2, .label = 3, .shapes = {.box = box}}});
}

// The name that a category had in the table.
const std::string& name_as_read(const Category& category) {
  const auto* name = std::any_cast<std::string>(&category.native);
  return name != nullptr ? *name : category.name;
}

void set_number(std::string& cell, double value) {
  if (parse_number(trimmed(cell)) == value) return;
  cell.clear();
  append_hundredths(cell, value);
}

}  // namespace

CsvRowMaker::CsvRowMaker(const WriteRequest& request)
    : source_(source_for(request.info)), header_(source_->header), changes_classes_(request.changes_classes) {
  if (const auto& list = source_->columns.label_list; list && list->open.empty())
    for (const CategoryRef& category : request.info.categories.all())
      if (category->name.find(list->separator.front()) != std::string::npos)
        throw UsageError{source_->about(
            source_->columns.label.value(),
            fmt::format(R"("{}" would be read as several classes, because "{}" separates the classes in a cell)",
                        category->name, list->separator),
            "Give the class another name.")};
  if (source_->columns.flags.empty()) return;
  std::map<std::string, std::size_t> by_name;
  for (const std::size_t column : source_->columns.flags)
    by_name[clean_class_name(name_in_cell(source_->name_of(column)))] = column;
  for (const CategoryRef& category : request.info.categories.all()) {
    const auto known = by_name.find(category->name);
    flags_.push_back(known != by_name.end() ? known->second : header_.size());
    if (known == by_name.end()) header_.push_back(name_cell(category->name));
    flag_names_.resize(header_.size());
    flag_names_[flags_.back()] = category->name;
  }
}

std::vector<std::size_t> CsvRowMaker::columns_for(std::span<const std::size_t> own) const {
  const auto is_flag = [&](std::size_t column) { return std::ranges::binary_search(source_->columns.flags, column); };
  if (!changes_classes_ && std::ranges::count_if(own, is_flag) == std::ssize(flags_)) return {own.begin(), own.end()};
  std::vector<std::size_t> columns;
  bool has_flags = false;
  for (const std::size_t column : own)
    if (!is_flag(column))
      columns.push_back(column);
    else if (!std::exchange(has_flags, true))
      columns.insert(columns.end(), flags_.begin(), flags_.end());
  return columns;
}

std::vector<const CsvRecord*> CsvRowMaker::records_of(const Sample& sample) const {
  std::vector<const CsvRecord*> records;
  if (!source_->files.empty() && sample.record != Sample::no_record)
    for (const std::uint32_t row : source_->by_image[sample.record]) records.push_back(&source_->records[row]);
  return records;
}

CsvRowMaker::Cells CsvRowMaker::cells_of(const CsvRecord* record) const {
  Cells cells = record != nullptr ? record->cells : Cells{};
  cells.resize(header_.size());
  return cells;
}

void CsvRowMaker::set_class(Cells& cells, const Category& category) const {
  const CsvColumns& columns = source_->columns;
  if (columns.label && name_in_cell(trimmed(cells[*columns.label])) != category.name)
    cells[*columns.label] = name_cell(category.name);
  if (const auto example = source_->record_of_class.find(name_as_read(category));
      example != source_->record_of_class.end())
    for (const std::size_t column : columns.label_twins) cells[column] = source_->records[example->second][column];
}

// What all the rows of an image say is about the image.
CsvRowMaker::Cells CsvRowMaker::shared_cells(Records records) const {
  Cells cells = cells_of(records.empty() ? nullptr : records.front());
  for (const CsvRecord* record : records)
    for (std::size_t column = 0; column < cells.size(); ++column)
      if ((*record)[column] != trimmed(cells[column])) cells[column].clear();
  return cells;
}

// For an output without objects or classes. It says so as the table does.
CsvRowMaker::Cells CsvRowMaker::empty_row(Records records) const {
  const CsvColumns& columns = source_->columns;
  std::vector<std::size_t> cleared = columns.shapes.columns();
  // A row that has only keypoints describes its image, whose class stays when they are cropped away.
  const bool keeps_class = !columns.shapes.points.empty() && !columns.shapes.box && !columns.shapes.runs &&
                           records.size() == 1 && !changes_classes_;
  if (columns.label && !keeps_class) {
    cleared.push_back(*columns.label);
    cleared.insert(cleared.end(), columns.label_twins.begin(), columns.label_twins.end());
  }
  Cells cells = shared_cells(records);
  for (const std::size_t column : cleared)
    cells[column] = source_->background ? source_->records[*source_->background][column] : "";
  return cells;
}

std::vector<CsvRowMaker::Cells> CsvRowMaker::object_rows(Records records, const Annotations& annotations) const {
  const CsvShapes& shapes = source_->columns.shapes;
  std::vector<Cells> rows;
  for (const Object& object : annotations.objects) {
    const auto* record = std::any_cast<CsvRecordRef>(&object.native);
    Cells& cells = rows.emplace_back(cells_of(record != nullptr ? record->get() : nullptr));
    set_class(cells, *object.category);
    if (record == nullptr || object.changed) shapes.write(object, annotations.frame.size, cells);
  }
  if (shapes.box && shapes.box->list && !rows.empty()) {
    const auto& [open, separator, close] = *shapes.box->list;
    const std::size_t column = shapes.box->columns.front();
    Cells cells = shared_cells(records);
    cells[column] = open + join(rows, separator, [&](const Cells& row) { return row[column]; }) + close;
    return {std::move(cells)};
  }
  // A row without a shape stays, unless it says that there are no objects, and some were mixed in.
  const auto& label = source_->columns.label;
  const bool has_own_objects = std::ranges::any_of(records, [](const CsvRecord* one) { return !one->classes.empty(); });
  const bool is_mixed = !has_own_objects && !rows.empty();
  for (const CsvRecord* record : records) {
    const std::string name{label ? (*record)[*label] : ""};
    const bool is_outdated = changes_classes_ && source_->record_of_class.contains(name);
    if (!is_mixed && !is_outdated && !shapes.are_in(*record) && (!has_own_objects || !name.empty()))
      rows.push_back(cells_of(record));
  }
  return rows;
}

std::vector<CsvRowMaker::Cells> CsvRowMaker::label_rows(Records records, const Annotations& annotations) const {
  std::multimap<std::string_view, const CsvRecord*> by_name;
  std::vector<Cells> rows;
  for (const CsvRecord* record : records)
    if (record->classes.empty())
      rows.push_back(cells_of(record));
    else
      by_name.emplace(record->classes.front()->name, record);
  for (const CategoryRef& category : annotations.classes) {
    const std::string& was = name_as_read(*category);
    auto [own, end] = by_name.equal_range(by_name.contains(was) ? was : category->name);
    if (own == end) set_class(rows.emplace_back(shared_cells(records)), *category);
    for (; own != end; ++own) set_class(rows.emplace_back(cells_of(own->second)), *category);
  }
  return rows;
}

CsvRowMaker::Cells CsvRowMaker::list_row(Records records, const Annotations& annotations) const {
  const auto name_of_class = [](const CategoryRef& category) { return category->name; };
  Cells cells = shared_cells(records);
  if (records.size() == 1 &&
      std::ranges::equal(records[0]->classes, annotations.classes, {}, name_of_class, name_of_class))
    return cells;
  const auto& [open, separator, close] = source_->columns.label_list.value();
  for (const std::size_t column : source_->columns.label_twins) cells[column].clear();
  cells[source_->columns.label.value()] =
      annotations.classes.empty() ? "" : name_cell(open + join(annotations.classes, separator, name_of_class) + close);
  return cells;
}

CsvRowMaker::Cells CsvRowMaker::flag_row(Records records, const Annotations& annotations) const {
  std::set<std::string_view> names;
  for (const CategoryRef& category : annotations.classes) names.insert(category->name);
  Cells cells = shared_cells(records);
  for (const std::size_t column : flags_)
    if (const bool is_set = names.contains(flag_names_[column]);
        column >= source_->header.size() || csv_flag(trimmed(cells[column])).value_or(false) != is_set)
      cells[column] = flag_cell(is_set, source_->records.front()[source_->columns.flags.front()]);
  return cells;
}

std::vector<CsvRowMaker::Cells> CsvRowMaker::rows_of(const OutputImage& image, const Annotations& annotations) const {
  const CsvColumns& columns = source_->columns;
  const std::vector<const CsvRecord*> records = records_of(image.sample);
  std::vector<Cells> rows;
  if (!columns.shapes.empty())
    rows = object_rows(records, annotations);
  else if (columns.label_list)
    rows = {list_row(records, annotations)};
  else if (!columns.flags.empty())
    rows = {flag_row(records, annotations)};
  else
    rows = label_rows(records, annotations);
  if (rows.empty()) rows.push_back(empty_row(records));

  const Split split = image.sample.split;
  for (Cells& cells : rows) {
    if (columns.width) set_number(cells[*columns.width], image.shape.size.width);
    if (columns.height) set_number(cells[*columns.height], image.shape.size.height);
    for (const std::size_t column : columns.sides)
      if (annotations.is_mirrored) cells[column] = std::string{other_side(trimmed(cells[column]))};
    for (const CsvSplitColumn& column : columns.splits) {
      std::string& cell = cells[column.column];
      if (!column.flag && split_in_cell(column, {cells}) != split) cell = name_of(split);
      if (column.flag && csv_flag(trimmed(cell)) != (split == column.flag))
        cell = flag_cell(split == column.flag, source_->records.front()[column.column]);
    }
  }
  return rows;
}

}  // namespace augmill
