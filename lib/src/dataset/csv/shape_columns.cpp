// Finds the columns that hold boxes, keypoints, run lengths and the image's size, and those with other coordinates.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "dataset/csv/coordinates.hpp"
#include "dataset/extra_fields.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

class ShapeFinder {
 public:
  explicit ShapeFinder(FreeColumns& free)
      : free_(free), source_(free.source()), columns_(source_.columns), shapes_(columns_.shapes), coordinates_(free) {}

  void find() {
    // A box with an angle is no upright box.
    for (const std::size_t column : free_.called("angle theta rotation yaw roll steering steeringangle"))
      if (free_.find(column, [](std::string_view cell) { return parse_number(cell).value_or(0) != 0; }) != nullptr)
        columns_.unmovable.push_back(free_.take(column));
    find_box_and_size(free_, coordinates_);
    if (!shapes_.box || !shapes_.box->list) {
      find_runs();
      find_points();
    }
    find_numbered();
    find_unmovable();
    find_unnamed_boxes();
    std::ranges::sort(columns_.unmovable);
  }

 private:
  using Columns = FreeColumns::Columns;

  // A run starts about one column, or one row, after the run before. A square image cannot show which.
  [[nodiscard]] std::optional<bool> are_along_rows(std::size_t column) {
    constexpr int enough = 4096;
    if (!columns_.width) coordinates_.probe_sizes(column, 16);
    int down = 0, along = 0;
    for (auto record = source_.records.begin(); record != source_.records.end() && down + along < enough; ++record) {
      const auto size = coordinates_.size_of(*record);
      const auto runs = size && size->x != size->y ? parse_runs((*record)[column]) : std::nullopt;
      for (std::size_t at = 2; runs && at < runs->size(); at += 2) {
        const auto step = static_cast<double>((*runs)[at] - (*runs)[at - 2]);
        const double off_column = std::abs(step - size->y), off_row = std::abs(step - size->x);
        if (std::min(off_column, off_row) <= 3 && off_column != off_row) ++(off_column < off_row ? down : along);
      }
    }
    if (along > 4 * down || down > 4 * along) return along > down;
    return is_listed(free_.key(column), "encodedpixels encoding rle rlemask") ? std::optional{false} : std::nullopt;
  }

  void find_runs() {
    const Columns found = free_.where([&](std::size_t column) {
      const std::string_view name = source_.name_of(column);
      if (free_.key(column) == "encodedpixels" && free_.find(column, has_runs) == nullptr) return true;
      // Runs that count from the end of the run before are in no order, unless they are very few.
      int in_order = 0, others = 0;
      if (has_word(name, "encodedpixels encoded encoding rle segmentation annotation mask"))
        for (auto record = source_.records.begin(); record != source_.records.end() && in_order + others < 256;
             ++record)
          if (has_runs((*record)[column])) ++(parse_runs((*record)[column]) ? in_order : others);
      return in_order > 0 && in_order >= others;
    });
    if (found.size() != 1) return;
    if (const auto along_rows = are_along_rows(found[0])) shapes_.runs = {free_.take(found[0]), *along_rows};
  }

  // The columns of each point, by the words of their names without the axis: x, y, the visibility, and any other.
  [[nodiscard]] std::map<std::string, std::array<std::optional<std::size_t>, 4>> group_points() const {
    constexpr auto axes = std::to_array<std::string_view>(
        {"x cx", "y cy", "v vis visible visibility", "z r radius score conf confidence likelihood occluded"});
    std::map<std::string, std::array<std::optional<std::size_t>, 4>> points;
    for (const std::size_t column : free_.all()) {
      std::vector<std::string> words = name_words(source_.name_of(column));
      if (words.size() > 1 && (is_listed(words.back(), pixel_words) || is_listed(words.back(), percent_words)))
        words.pop_back();
      for (std::size_t axis = 0; axis < axes.size() && words.size() < 16; ++axis) {
        std::vector<std::string> rest = words;
        if (std::erase_if(rest, [&](const std::string& word) { return is_listed(word, axes.at(axis)); }) != 1) continue;
        if (axis == 3 && rest.empty() && !is_listed(words[0], "z r radius")) break;  // It is about the whole row.
        if (coordinates_.is_numeric(column) || axis > 1) points[join(rest, "_", std::identity{})].at(axis) = column;
        break;
      }
    }
    return points;
  }

  // Points without a box are given one, which must not take the place of a box that the table has.
  [[nodiscard]] bool has_unread_box(const Columns& of_points) const {
    std::set<int> axes;
    for (const std::size_t column : free_.all())
      if (const auto name = parse_part_name(source_.name_of(column));
          name && name->part < BoxPart::width && coordinates_.is_numeric(column) && !free_.holds_flags(column) &&
          std::ranges::count(of_points, column) == 0)
        axes.insert(static_cast<int>(name->part) % 2);
    return axes.size() == 2;
  }

  void find_points() {
    std::vector<CsvPoint> points;
    Columns columns;
    for (const auto& [name, found] : group_points()) {
      const auto& [x, y, visibility, other] = found;
      if (!x || !y || has_word(name, "spacing resolution dpi")) continue;
      // Another value of a point would have to follow it under a mirror.
      if (other || (visibility && !coordinates_.is_numeric(*visibility)) || has_word(name, "min max")) return;
      points.push_back({name.empty() ? "point" : name, *x, *y, visibility});
      columns.insert(columns.end(), {*x, *y});
    }
    if (points.empty() || !columns_.unmovable.empty() || (!shapes_.box && has_unread_box(columns))) return;
    std::ranges::sort(points, {}, &CsvPoint::x);
    coordinates_.use_decimal_points(columns);
    const CsvUnits units = coordinates_.units_of(columns);
    if (!columns_.width && !units.are_fractions) coordinates_.probe_sizes(points.front().x, 8);

    // An x and a y may also be places on a map, on a slide or in a larger image.
    std::size_t inside = 0, outside = 0;
    std::optional<std::string_view> missing;
    for (const CsvRecord& record : source_.records)
      for (const CsvPoint& point : points) {
        const auto size = coordinates_.size_of(record, units);
        const Point at{parse_number(record[point.x]).value_or(0), parse_number(record[point.y]).value_or(0)};
        if (!has_point(point, record) && !missing && record[point.x] == record[point.y] && at.x <= 0)
          missing = record[point.x];
        if (has_point(point, record) && size)
          ++(at.x >= 0 && at.y >= 0 && at.x <= size->x && at.y <= size->y ? inside : outside);
      }
    if (4 * outside > inside) return;
    if (!units.are_fractions && !shapes_.box)
      coordinates_.refuse_possible_percentages(columns, [&](const CsvRecord& record) {
        std::optional<Point> farthest;
        for (const CsvPoint& point : points)
          if (const Point other = farthest.value_or(Point{}); has_point(point, record))
            farthest = Point{std::max(other.x, parse_number(record[point.x]).value_or(0)),
                             std::max(other.y, parse_number(record[point.y]).value_or(0))};
        return farthest;
      });
    shapes_.missing_point = missing.value_or("");
    shapes_.point_units = units;
    shapes_.points = std::move(points);
    for (const std::size_t column : shapes_.columns()) free_.take(column);
  }

  // 0 for a name along x, and 1 for one along y.
  [[nodiscard]] std::optional<int> axis_of(std::size_t column, const std::set<std::string>& keys) const {
    const std::string_view name = source_.name_of(column);
    if (const auto part = parse_part_name(name); part && part->part < BoxPart::width)
      return static_cast<int>(part->part) % 2;
    if (has_word(name, "x cx xmin xmax col")) return 0;
    if (has_word(name, "y cy ymin ymax row")) return 1;
    // As "nosex" and "nosey", or "xpos" and "ypos".
    for (const std::size_t at : {std::size_t{0}, free_.key(column).size() - 1}) {
      std::string other = free_.key(column);
      const char letter = std::exchange(other[at], other[at] == 'x' ? 'y' : 'x');
      if ((letter == 'x' || letter == 'y') && keys.contains(other)) return letter - 'x';
    }
    return std::nullopt;
  }

  // Columns such as 0 to 135, or kp_1 to kp_8, are one list of numbers.
  void find_numbered() {
    const Columns found = free_.where([&](std::size_t column) {
      const std::string& key = free_.key(column);
      const bool is_numbered =
          parse_number(key) || (parse_number(key.substr(key.size() - 1)) && names_coordinates(source_.name_of(column)));
      return is_numbered && coordinates_.is_numeric(column) && !free_.holds_flags(column);
    });
    if (found.size() >= 4)
      for (const std::size_t column : found) columns_.unmovable.push_back(free_.take(column));
  }

  void find_unmovable() {
    std::set<std::string> keys;
    for (const std::size_t column : free_.all()) keys.insert(free_.key(column));
    const auto is_coordinate = [&](std::size_t column) {
      return axis_of(column, keys) && !has_word(source_.name_of(column), "spacing resolution dpi") &&
             free_.mostly_holds(column, [](std::string_view cell) { return !numbers_in(cell).empty(); });
    };
    // A y alone is a target, and x1 to x9 are features.
    std::set<std::optional<int>> axes;
    for (const std::size_t column : free_.where(is_coordinate))
      if (!free_.holds_flags(column)) axes.insert(axis_of(column, keys));
    const bool has_geometry = axes.size() == 2 || !shapes_.empty() || !columns_.unmovable.empty();
    const auto has_numbers = [](std::size_t least) {
      return [least](std::string_view cell) { return numbers_in(cell).size() >= least; };
    };
    const auto is_point = [](std::string_view cell) {
      return cell.find_first_of("([{") == 0 && numbers_in(cell).size() >= 2;
    };
    const Columns found = free_.where([&](std::size_t column) {
      const std::string_view name = source_.name_of(column);
      const auto part = parse_part_name(name);
      const bool is_side =
          part && part->part >= BoxPart::width && (part->key == free_.key(column) || names_coordinates(name));
      const bool is_size = (is_side || is_listed(free_.key(column), "r radius diameter")) && !free_.holds_flags(column);
      const bool is_named =
          names_coordinates(name) || has_word(name, "encoded encodedpixels encoding annotation annotations region");
      return (axes.size() == 2 && is_coordinate(column)) || (has_geometry && is_size && !free_.first(column).empty()) ||
             (is_named && free_.find(column, has_numbers(2)) != nullptr) ||
             (!is_class_key(free_.key(column)) && free_.holds(column, is_point)) || free_.holds(column, has_numbers(4));
    });
    for (const std::size_t column : found) columns_.unmovable.push_back(free_.take(column));
  }

  // Whether four columns are, in every row, two corners in order or a corner and a size, within the image.
  bool look_like_box(std::size_t first) {
    bool are_corners = true, are_ranges = true, are_sizes = true;
    double largest = 0;
    for (const CsvRecord& record : source_.records) {
      if (is_missing_value(record[first])) continue;
      std::array<double, 4> values{};
      for (std::size_t at = 0; at < values.size(); ++at) values.at(at) = parse_number(record[first + at]).value_or(-1);
      const auto [a, b, c, d] = values;
      const Point size = coordinates_.size_of(record).value_or(Point{1e9, 1e9});
      const double side = std::max(size.x, size.y) + 1;
      largest = std::max(largest, std::ranges::max(values));
      are_corners &= a < c && b < d;
      are_ranges &= a < b && c < d;
      are_sizes &= c > 0 && d > 0 && a + c <= side && b + d <= side;
      if (std::ranges::min(values) < 0 || std::ranges::max(values) > side || !(are_corners || are_ranges || are_sizes))
        return false;
    }
    // Grades and probabilities are small, and in no order.
    return largest > 9 || ((are_corners || are_ranges) && largest <= 1 && source_.records.size() >= 4);
  }

  // The names may be in any language, or be single letters.
  void find_unnamed_boxes() {
    std::size_t run = 0;
    for (std::size_t column = 0; column < source_.header.size(); ++column) {
      const bool fits = free_.is_free(column) && parse_number(free_.first(column)) &&
                        !is_class_key(free_.key(column)) && !has_word(source_.name_of(column), "id age");
      run = fits ? run + 1 : 0;
      if (run < 4 || !look_like_box(column - 3)) continue;
      coordinates_.probe_sizes(column, 8);
      if (!look_like_box(column - 3)) continue;
      for (; run > 0; --run)
        if (run <= 4) columns_.unmovable.push_back(free_.take(column + 1 - run));
    }
  }

  FreeColumns& free_;
  CsvSource& source_;
  CsvColumns& columns_;
  CsvShapes& shapes_;
  Coordinates coordinates_;
};

}  // namespace

void find_shape_columns(FreeColumns& columns) { ShapeFinder{columns}.find(); }

}  // namespace augmill
