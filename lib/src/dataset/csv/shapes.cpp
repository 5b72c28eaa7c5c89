#include "dataset/csv/shapes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <tuple>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

InputError bad_cell(std::string_view column, std::string_view cell, std::string_view wanted) {
  return InputError{
      Diagnostic{.message = fmt::format("{} is \"{}\", not {}", trimmed(column), cell.substr(0, 40), wanted),
                 .hint = "Correct the cell."}};
}

double number_in_cell(std::string_view column, std::string_view cell) {
  if (const auto value = parse_number(cell)) return *value;
  throw bad_cell(column, cell, "a number");
}

std::string number_text(double value, CsvUnits units) {
  if (units.are_fractions) return fmt::format("{}", std::round(value * 1e6) / 1e6);
  std::string text;
  append_hundredths(text, value);
  return text;
}

Box read_box_cells(const CsvBox& form, const CsvRow& row, std::span<const std::string> header, Size image) {
  const std::vector<std::string_view> texts = box_texts(form, row);
  if (texts.size() != 4) throw bad_cell(header[form.columns[0]], row[form.columns[0]], "four numbers");
  std::array<double, 4> values{};
  for (std::size_t at = 0; at < values.size(); ++at)
    values.at(at) = number_in_cell(header[form.columns[at % form.columns.size()]], texts[at]);
  const Box box = box_from_parts(form.parts, values);
  if (box.width < 0 || box.height < 0)
    throw InputError{
        Diagnostic{.message = fmt::format("the box has a minimum above its maximum: x {} to {}, y {} to {}", box.x,
                                          box.x + box.width, box.y, box.y + box.height),
                   .hint = "Correct the row. If the table has sizes there, give --box-format xywh."}};
  if (!form.units.are_fractions) return box;
  const double across = 1.0 * image.width / form.units.full_side, down = 1.0 * image.height / form.units.full_side;
  return {box.x * across, box.y * down, box.width * across, box.height * down};
}

void write_box_cells(const CsvBox& form, Box box, Size image, std::vector<std::string>& cells) {
  const auto to_units = [&](double& low, double& length, int side) {
    if (form.units.are_fractions) {
      std::tie(low, length) = std::pair{low * form.units.full_side / side, length * form.units.full_side / side};
    } else if (!form.units.has_decimals) {  // A box keeps at least one pixel.
      const double high = std::round(low + length);
      low = std::min(std::round(low), side - 1.0);
      length = std::max(high - low, 1.0);
    }
  };
  to_units(box.x, box.width, image.width);
  to_units(box.y, box.height, image.height);
  const auto text_of = [&](std::size_t at) { return number_text(value_of_part(form.parts[at], box), form.units); };
  if (form.columns.size() > 1) {
    for (std::size_t at = 0; at < form.columns.size(); ++at) cells[form.columns[at]] = text_of(at);
    return;
  }
  // The new numbers take the places of the old ones, so that the cell keeps its brackets and keys.
  const std::string old = numbers_in(cells[form.columns[0]]).size() == 4 ? cells[form.columns[0]] : "[0, 0, 0, 0]";
  std::string cell;
  std::size_t done = 0;
  for (std::size_t at = 0; const std::string_view number : numbers_in(old)) {
    const std::size_t start = number.data() - old.data();
    cell.append(old, done, start - done).append(text_of(at++));
    done = start + number.size();
  }
  cells[form.columns[0]] = cell.append(old, done);
}

RleMask transposed_mask(const RleMask& rle) {
  std::vector<Rect> stretches;
  if (const Rect rect = pixel_bounds(rle); rect.width > 0) {
    const std::vector<std::uint8_t> pixels = unpacked(cropped(rle, rect));
    for (int y = 0; y < rect.height; ++y) {
      const auto row = std::span{pixels}.subspan(std::size_t{1} * y * rect.width, rect.width);
      for (auto start = row.begin(); (start = std::find(start, row.end(), 1)) != row.end();) {
        const auto end = std::find(start, row.end(), 0);
        stretches.push_back(
            {rect.y + y, rect.x + static_cast<int>(start - row.begin()), 1, static_cast<int>(end - start)});
        start = end;
      }
    }
  }
  return rle_of({rle.size.height, rle.size.width}, stretches);
}

RleMask read_runs_cell(const CsvRuns& form, std::string_view column, std::string_view cell, Size image) {
  const auto numbers = parse_runs(cell);
  if (!numbers) throw bad_cell(column, cell, "a start and a length for each run, in order and from 1");
  RleMask rle{.size = form.are_along_rows ? Size{image.height, image.width} : image};
  std::int64_t done = 0;
  for (std::size_t at = 0; at < numbers->size(); at += 2) {
    const std::int64_t start = (*numbers)[at] - 1, length = (*numbers)[at + 1];
    if (start + length > image.area())
      throw bad_cell(column, cell, fmt::format("runs that fit an image of {}x{}", image.width, image.height));
    if (start > done || rle.runs.empty())
      rle.runs.insert(rle.runs.end(), {static_cast<std::uint32_t>(start - done), 0});
    rle.runs.back() += length;
    done = start + length;
  }
  if (done < image.area()) rle.runs.push_back(image.area() - done);
  return form.are_along_rows ? transposed_mask(rle) : rle;
}

std::string runs_text(const RleMask& rle) {
  std::string text;
  std::int64_t start = 1;
  for (std::size_t run = 0; run < rle.runs.size(); start += rle.runs[run++])
    if (run % 2 == 1 && rle.runs[run] > 0)
      fmt::format_to(std::back_inserter(text), "{}{} {}", text.empty() ? "" : " ", start, rle.runs[run]);
  return text;
}

// Keypoints alone have no extent. Their box is at least a tenth of the image, so that no resize makes it too small.
Box box_around(std::span<const Keypoint> keypoints, Size image) {
  Ring points;
  for (const Keypoint& keypoint : keypoints)
    if (keypoint.visibility != 0) points.push_back(clamped(keypoint.at, image));
  const Box box = bounds(points);
  const Point margin{std::max(0.0, image.width / 10.0 - box.width) / 2,
                     std::max(0.0, image.height / 10.0 - box.height) / 2};
  return between(clamped(Point{box.x, box.y} - margin, image),
                 clamped(Point{box.x + box.width, box.y + box.height} + margin, image));
}

}  // namespace

std::vector<std::string_view> box_texts(const CsvBox& box, const CsvRow& row) {
  std::vector<std::string_view> texts;
  if (box.columns.size() > 1)
    for (const std::size_t column : std::span{box.columns}.first(4)) texts.push_back(row[column]);
  else
    texts = numbers_in(row[box.columns[0]]);
  if (texts.empty()) texts = {row[box.columns[0]]};
  // Four zeros, or four times -1, stand for no box too.
  const auto is_filler = [&](std::string_view text) {
    return is_missing_value(text) || (text == texts.front() && parse_number(text).value_or(1) <= 0);
  };
  if (std::ranges::all_of(texts, is_filler)) texts.clear();
  return texts;
}

Box box_from_parts(std::span<const BoxPart> parts, std::span<const double> values) {
  std::array<std::optional<double>, 8> given;
  for (std::size_t at = 0; at < 4; ++at) given.at(static_cast<std::size_t>(parts[at])) = values[at];
  const auto span_of = [&](std::size_t axis) {
    const double low = given.at(axis).value_or(0);
    const double length = given.at(axis + 6).value_or(given.at(axis + 2).value_or(0) - low);
    const std::optional<double> center = given.at(axis + 4);
    return std::pair{center ? *center - length / 2 : low, length};
  };
  const auto [x, width] = span_of(0);
  const auto [y, height] = span_of(1);
  return {x, y, width, height};
}

double value_of_part(BoxPart part, const Box& box) {
  const std::array values{
      box.x,     box.y,      box.x + box.width,     box.y + box.height, box.x + box.width / 2, box.y + box.height / 2,
      box.width, box.height, box.width * box.height};
  return values.at(static_cast<std::size_t>(part));
}

bool has_point(const CsvPoint& point, const CsvRow& row) {
  if (is_missing_value(row[point.x]) && is_missing_value(row[point.y])) return false;
  if (point.visibility && parse_number(row[*point.visibility]).value_or(1) <= 0) return false;
  const double x = parse_number(row[point.x]).value_or(1), y = parse_number(row[point.y]).value_or(1);
  return (x >= 0 || y >= 0) && (x != 0 || y != 0 || point.visibility);
}

bool has_runs(std::string_view cell) { return !is_missing_value(cell) && cell != "-1"; }

std::optional<std::vector<std::int64_t>> parse_runs(std::string_view cell) {
  std::vector<std::int64_t> numbers;
  for (const std::string_view word : split_words(cell)) {
    const double number = parse_number(word).value_or(0);
    const bool is_start = !numbers.empty() && numbers.size() % 2 == 0;
    const std::int64_t least = is_start ? numbers.end()[-2] + numbers.back() : 1;
    if (number != std::floor(number) || number < static_cast<double>(least)) return std::nullopt;
    numbers.push_back(static_cast<std::int64_t>(number));
  }
  return numbers.size() % 2 == 0 ? std::optional{std::move(numbers)} : std::nullopt;
}

std::vector<std::size_t> CsvShapes::columns() const {
  std::vector<std::size_t> all = box ? box->columns : std::vector<std::size_t>{};
  if (runs) all.push_back(runs->column);
  for (const CsvPoint& point : points) {
    all.insert(all.end(), {point.x, point.y});
    if (point.visibility) all.push_back(*point.visibility);
  }
  return all;
}

bool CsvShapes::are_in(const CsvRow& row) const {
  return (box && !box_texts(*box, row).empty()) || (runs && has_runs(row[runs->column])) ||
         std::ranges::any_of(points, [&](const CsvPoint& point) { return has_point(point, row); });
}

void CsvShapes::read(const CsvRow& row, std::span<const std::string> header, Size image, Object& object) const {
  // Pixels are indices, as in COCO. Some tools put a point on the far edge itself.
  const auto place = [&](std::size_t column, int side) {
    const double value = number_in_cell(header[column], row[column]);
    if (point_units.are_fractions) return value * side / point_units.full_side;
    return value > side ? value + 0.5 : std::min(value + 0.5, 1.0 * side);
  };
  for (const CsvPoint& point : points) {
    Keypoint& keypoint = object.keypoints.emplace_back();
    if (!has_point(point, row)) continue;
    keypoint.at = {place(point.x, image.width), place(point.y, image.height)};
    keypoint.visibility = point.visibility ? number_in_cell(header[*point.visibility], row[*point.visibility]) : 2;
  }
  if (runs && has_runs(row[runs->column]))
    object.region = read_runs_cell(*runs, header[runs->column], row[runs->column], image);
  else if (box && !box_texts(*box, row).empty())
    object.region = read_box_cells(*box, row, header, image);
  else
    object.region = box_around(object.keypoints, image);
}

void CsvShapes::write(const Object& object, Size image, std::vector<std::string>& cells) const {
  // A row that had only keypoints gets no box. A new row has no cells yet.
  if (box && (points.empty() || !box_texts(*box, {cells}).empty()))
    write_box_cells(*box, box_of(object.region), image, cells);
  if (const auto* rle = std::get_if<RleMask>(&object.region); runs && rle != nullptr)
    cells[runs->column] = runs_text(runs->are_along_rows ? transposed_mask(*rle) : *rle);
  const auto text_of = [&](double value, int side) {
    if (point_units.are_fractions) return number_text(value * point_units.full_side / side, point_units);
    const double index = std::max(0.0, value - 0.5);
    return number_text(point_units.has_decimals ? index : std::min(std::round(index), side - 1.0), point_units);
  };
  for (std::size_t slot = 0; slot < std::min(points.size(), object.keypoints.size()); ++slot) {
    const auto& [at, visibility] = object.keypoints[slot];
    cells[points[slot].x] = visibility != 0 ? text_of(at.x, image.width) : missing_point;
    cells[points[slot].y] = visibility != 0 ? text_of(at.y, image.height) : missing_point;
    if (const auto& column = points[slot].visibility) cells[*column] = fmt::format("{}", visibility);
  }
}

}  // namespace augmill
