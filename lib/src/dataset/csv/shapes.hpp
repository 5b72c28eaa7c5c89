#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/object.hpp"
#include "dataset/csv/table.hpp"

// The box, keypoints and run lengths of a row: from its cells to an object, and back in the same form.

namespace augmill {

// What a number says about a box. The parts along x are even, and those along y odd.
enum class BoxPart : std::uint8_t { left, top, right, bottom, center_x, center_y, width, height, area };

struct CsvUnits {
  bool are_fractions = false;  // Of the image's width and height.
  int full_side = 1;           // The fraction that stands for a whole side: 1, or 100 for percentages.
  bool has_decimals = false;   // Readers of a file without any often take its numbers for integers.
};

struct CsvBox {
  std::vector<std::size_t> columns;  // One for each part, or one for all.
  std::vector<BoxPart> parts;        // The first four give the box, and any others follow from it.
  CsvUnits units;
  std::optional<CsvList> list;  // If a cell lists all the boxes of its image. Each box has a record of its own.
};

struct CsvPoint {
  std::string name;
  std::size_t x = 0, y = 0;
  std::optional<std::size_t> visibility;
};

// A start, from 1, and a length for each run.
struct CsvRuns {
  std::size_t column = 0;
  bool are_along_rows = false;
};

struct CsvShapes {
  std::optional<CsvBox> box;
  std::optional<CsvRuns> runs;
  std::vector<CsvPoint> points;
  CsvUnits point_units;
  std::string missing_point;  // What the table has for the x and the y of a point that is absent.

  [[nodiscard]] bool empty() const { return !box && !runs && points.empty(); }
  [[nodiscard]] std::vector<std::size_t> columns() const;
  [[nodiscard]] bool are_in(const CsvRow& row) const;

  // Sets the region and the keypoints. Throws InputError with the cause alone.
  void read(const CsvRow& row, std::span<const std::string> header, Size image, Object& object) const;
  void write(const Object& object, Size image, std::vector<std::string>& cells) const;
};

// The texts of the four numbers of a row's box. Empty if the row has no box.
std::vector<std::string_view> box_texts(const CsvBox& box, const CsvRow& row);

// In the units of the table. Its sides are negative if the corners are in the wrong order.
Box box_from_parts(std::span<const BoxPart> parts, std::span<const double> values);
double value_of_part(BoxPart part, const Box& box);

// Whether a point is given: its cells are not empty, both 0 or both negative, and its visibility is not 0.
bool has_point(const CsvPoint& point, const CsvRow& row);

// The starts and lengths of a cell. Nothing unless they are positive whole numbers, and the runs are in order.
std::optional<std::vector<std::int64_t>> parse_runs(std::string_view cell);
bool has_runs(std::string_view cell);

}  // namespace augmill
