#include <fmt/core.h>

#include <algorithm>

#include "augmill/error.hpp"
#include "dataset/csv/source.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

double number_in(const CsvSource& source, const CsvRecord& record, std::size_t column) {
  if (const auto value = parse_number(record[column])) return *value;
  throw InputError{fmt::format("{}: {} is \"{}\", not a number", source.where(record), trimmed(source.header[column]),
                               record[column].substr(0, 40))};
}

Frame declared_frame(const CsvSource& source, const CsvRecord& record, const EncodedImage& image, bool stored) {
  const auto side = [&](std::optional<std::size_t> column) {
    return column && !record[*column].empty()
               ? static_cast<int>(std::clamp(number_in(source, record, *column), 0.0, 2e9))
               : 0;
  };
  const Size declared{side(source.columns.width), side(source.columns.height)}, size = image.oriented().size;
  if (declared.area() == 0) return frame_of(image, stored);
  if (const auto frame = frame_of(image, stored, declared)) return *frame;
  throw InputError{fmt::format("{}: is for an image of {}x{}, but the image has {}x{}", source.where(record),
                               declared.width, declared.height, size.width, size.height)};
}

Object box_object(const CsvSource& source, const CsvRecord& record) {
  const CsvColumns& columns = source.columns;
  const auto edge = [&](std::size_t index) { return number_in(source, record, columns.box.value().at(index)); };
  const Point low{edge(0), edge(1)}, high{edge(2), edge(3)};
  if (low.x > high.x || low.y > high.y)
    throw InputError{fmt::format("{}: the box has a minimum above its maximum: x {} to {}, y {} to {}",
                                 source.where(record), low.x, high.x, low.y, high.y)};
  const std::string name{columns.label ? name_in_cell(record[*columns.label]) : "object"};
  if (name.empty()) throw InputError{fmt::format("{}: the box has no class", source.where(record))};
  Object object{.category = unlisted({.name = name}), .region = between(low, high)};
  for (std::size_t column = 0; column < record.cells.size(); ++column) {
    const std::array known{std::optional{columns.file}, columns.label, columns.split, columns.width, columns.height};
    object.has_attributes |=
        !record[column].empty() && !source.header[column].empty() &&
        std::ranges::count(known, std::optional{column}) + std::ranges::count(*columns.box, column) == 0;
  }
  return object;
}

}  // namespace

Annotations read_csv_boxes(const std::shared_ptr<const CsvSource>& source, const Sample& sample,
                           const EncodedImage& image, bool in_stored_frame) {
  const std::vector<std::uint32_t>& rows = source->by_image[sample.record];
  Annotations annotations = Annotations::of_objects(
      rows.empty() ? frame_of(image, in_stored_frame)
                   : declared_frame(*source, source->records[rows.front()], image, in_stored_frame));
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const CsvRecord& record = source->records[rows[place]];
    for (const std::string& cell : record.cells) annotations.hash = hash_of(cell, annotations.hash);
    if (!source->has_box(record)) {
      if (source->columns.label && !record[*source->columns.label].empty()) ++annotations.other_records;
      continue;
    }
    Object object = box_object(*source, record);
    object.record = place;
    object.native = CsvRecordRef{source, &record};
    annotations.add(std::move(object));
  }
  return annotations;
}

}  // namespace augmill
