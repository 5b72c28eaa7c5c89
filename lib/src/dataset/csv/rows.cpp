#include "dataset/csv/rows.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "dataset/text.hpp"

namespace augmill {
namespace {

// For boxes, the columns that TensorFlow's tutorials and Roboflow have.
std::shared_ptr<const CsvSource> source_for(const DatasetInfo& info) {
  if (const auto* read = std::any_cast<std::shared_ptr<const CsvSource>>(&info.native)) return *read;
  if (info.kind == LabelKind::classes)
    return std::make_shared<const CsvSource>(CsvSource{.header = {"filename", "label"}, .columns = {.label = 1}});
  return std::make_shared<const CsvSource>(
      CsvSource{.header = {"filename", "width", "height", "class", "xmin", "ymin", "xmax", "ymax"},
                .columns = {.label = 3, .width = 1, .height = 2, .box = {{4, 5, 6, 7}}, .has_fractions = true}});
}

void set_number(std::string& cell, double value) {
  if (parse_number(trimmed(cell)) == value) return;
  cell.clear();
  append_hundredths(cell, value);
}

}  // namespace

CsvRowMaker::CsvRowMaker(const WriteRequest& request)
    : source_(source_for(request.info)), header_(source_->header), changes_classes_(request.changes_classes) {
  if (source_->columns.flags.empty()) return;
  std::map<std::string_view, std::size_t> by_name;
  for (const std::size_t column : source_->columns.flags)
    by_name[name_in_cell(trimmed(source_->header[column]))] = column;
  for (const CategoryRef& category : request.info.categories.all()) {
    const auto known = by_name.find(category->name);
    flags_.push_back(known != by_name.end() ? known->second : header_.size());
    if (known == by_name.end()) header_.push_back(name_cell(category->name));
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
  if (!source_->files.empty())
    for (const std::uint32_t row : source_->by_image[sample.record]) records.push_back(&source_->records[row]);
  return records;
}

CsvRowMaker::Cells CsvRowMaker::cells_of(const CsvRecord* record) const {
  Cells cells = record != nullptr ? record->cells : Cells{};
  cells.resize(header_.size());
  return cells;
}

void CsvRowMaker::set_label(Cells& cells, const std::string& name) const {
  if (const auto& label = source_->columns.label; label && name_in_cell(trimmed(cells[*label])) != name)
    cells[*label] = name_cell(name);
}

// In whole numbers, a box keeps at least one pixel.
void CsvRowMaker::set_box(Cells& cells, const Box& box, Size size) const {
  const auto set_span = [&](std::size_t axis, double low, double high, int side) {
    if (!source_->columns.has_fractions) {
      low = std::min(std::round(low), side - 1.0);
      high = std::max(std::round(high), low + 1);
    }
    set_number(cells[source_->columns.box.value().at(axis)], low);
    set_number(cells[source_->columns.box.value().at(axis + 2)], high);
  };
  set_span(0, box.x, box.x + box.width, size.width);
  set_span(1, box.y, box.y + box.height, size.height);
}

// What all the rows of an image say is about the image.
CsvRowMaker::Cells CsvRowMaker::shared_cells(Records records) const {
  Cells cells = cells_of(records.empty() ? nullptr : records.front());
  for (const CsvRecord* record : records)
    for (std::size_t column = 0; column < cells.size(); ++column)
      if ((*record)[column] != trimmed(cells[column])) cells[column].clear();
  if (const auto& label = source_->columns.label) cells[*label].clear();
  if (const auto& box = source_->columns.box)
    for (const std::size_t column : *box) cells[column].clear();
  return cells;
}

std::vector<CsvRowMaker::Cells> CsvRowMaker::box_rows(Records records, const Annotations& annotations) const {
  std::vector<Cells> rows;
  for (const Object& object : annotations.objects) {
    const auto* record = std::any_cast<CsvRecordRef>(&object.native);
    Cells& cells = rows.emplace_back(cells_of(record != nullptr ? record->get() : nullptr));
    set_label(cells, object.category->name);
    if (record == nullptr || object.changed) set_box(cells, box_of(object.region), annotations.frame.size);
  }
  const auto& label = source_->columns.label;
  for (const CsvRecord* record : records)
    if (!source_->has_box(*record) && label && !(*record)[*label].empty()) rows.push_back(cells_of(record));
  return rows;
}

std::vector<CsvRowMaker::Cells> CsvRowMaker::label_rows(Records records, const Annotations& annotations) const {
  std::multimap<std::string_view, const CsvRecord*> by_name;
  for (const CsvRecord* record : records)
    by_name.emplace(name_in_cell((*record)[source_->columns.label.value()]), record);
  std::vector<Cells> rows;
  for (const CategoryRef& category : annotations.classes) {
    const auto* was = std::any_cast<std::string>(&category->native);
    auto [own, end] = by_name.equal_range(was != nullptr && by_name.contains(*was) ? *was : category->name);
    if (own == end) set_label(rows.emplace_back(shared_cells(records)), category->name);
    for (; own != end; ++own) set_label(rows.emplace_back(cells_of(own->second)), category->name);
  }
  return rows;
}

CsvRowMaker::Cells CsvRowMaker::flag_row(Records records, const Annotations& annotations) const {
  std::set<std::string_view> names;
  for (const CategoryRef& category : annotations.classes) names.insert(category->name);
  Cells cells = shared_cells(records);
  for (const std::size_t column : flags_)
    if (const bool is_set = names.contains(name_in_cell(trimmed(header_[column])));
        cells[column].empty() || csv_flag(trimmed(cells[column])) != is_set)
      cells[column] = is_set ? "1" : "0";
  return cells;
}

std::vector<CsvRowMaker::Cells> CsvRowMaker::rows_of(const OutputImage& image, const Annotations& annotations) const {
  const CsvColumns& columns = source_->columns;
  const std::vector<const CsvRecord*> records = records_of(image.sample);
  std::vector<Cells> rows;
  if (columns.box)
    rows = box_rows(records, annotations);
  else if (columns.label)
    rows = label_rows(records, annotations);
  else
    rows = {flag_row(records, annotations)};
  if (rows.empty()) rows.push_back(shared_cells(records));

  for (Cells& cells : rows) {
    if (columns.width) set_number(cells[*columns.width], image.shape.size.width);
    if (columns.height) set_number(cells[*columns.height], image.shape.size.height);
    if (columns.split && split_named(trimmed(cells[*columns.split])) != image.sample.split)
      cells[*columns.split] = name_of(image.sample.split);
  }
  return rows;
}

}  // namespace augmill
