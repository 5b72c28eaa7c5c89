#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "dataset/csv/columns.hpp"

// What the names and the values of columns say about the coordinates in them.

namespace augmill {

inline constexpr std::string_view box_words = "box boxes bbox bboxes bb boundingbox bndbox rect rectangle roi region";

inline constexpr std::string_view pixel_words = "px pixel pixels", percent_words = "pct perc percent percentage";

// A name such as "face_bbox_x_min": the thing that it is about, and the part of its box.
struct PartName {
  std::string owner, key;
  BoxPart part;
};

std::optional<PartName> parse_part_name(std::string_view name);

class Coordinates {
 public:
  using Columns = FreeColumns::Columns;

  explicit Coordinates(FreeColumns& free) : free_(free), source_(free.source()), columns_(source_.columns) {}

  // Whether the column is empty, or mostly holds numbers.
  [[nodiscard]] bool is_numeric(std::size_t column) const;

  // Replaces decimal commas. A comma before exactly three digits may group thousands, so it alone proves nothing.
  void use_decimal_points(const Columns& columns);
  [[nodiscard]] CsvUnits units_of(const Columns& columns) const;

  // Refuses coordinates that stay below 100 in much larger images. `farthest` gives the largest x and y of a record.
  void refuse_possible_percentages(const Columns& columns,
                                   const std::function<std::optional<Point>(const CsvRecord&)>& farthest);

  // Reads the sizes of a few images that have a value in this column.
  void probe_sizes(std::size_t column, std::size_t count);

  // The size that the row declares, or else that of its image if it was probed. Fractions need neither.
  [[nodiscard]] std::optional<Point> size_of(const CsvRecord& record, CsvUnits units = {}) const;
  [[nodiscard]] bool holds_image_size(std::size_t width, std::size_t height);

  // Takes the columns of the image's width and height.
  void find_size();

 private:
  FreeColumns& free_;
  CsvSource& source_;
  CsvColumns& columns_;
  std::unordered_map<std::uint32_t, Size> sizes_;
};

// Takes the columns of the box, and those of the image's size, whose names may be the same.
void find_box_and_size(FreeColumns& columns, Coordinates& coordinates);

}  // namespace augmill
