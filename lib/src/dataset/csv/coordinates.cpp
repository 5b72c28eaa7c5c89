#include "dataset/csv/coordinates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "dataset/extra_fields.hpp"
#include "dataset/layout/infer.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

// In the order of BoxPart.
constexpr auto box_part_keys = std::to_array<std::string_view>({
    "x xmin minx x0 x1 left xleft leftx xtl tlx topleftx xtopleft upperleftx upperleftcornerx xstart startx bx minc "
    "mincol",
    "y ymin miny y0 y1 top ytop topy ytl tly toplefty ytopleft upperlefty upperleftcornery ystart starty by minr "
    "minrow",
    "xmax maxx x2 right xright rightx xbr brx bottomrightx xbottomright lowerrightx lowerrightcornerx xend endx maxc "
    "maxcol",
    "ymax maxy y2 bottom ybottom bottomy ybr bry bottomrighty ybottomright lowerrighty lowerrightcornery yend endy "
    "maxr maxrow",
    "cx xc xcenter xcentre centerx centrex xmid midx",
    "cy yc ycenter ycentre centery centrey ymid midy",
    "w width bw",
    "h height bh",
    "area",
});
constexpr std::string_view unit_words = "norm normalized normalised rel relative coord coordinate";
constexpr std::string_view image_words = "image img im frame page";

bool is_decimal_number(std::string_view cell) {
  std::string text{cell};
  std::ranges::replace(text, ',', '.');
  return parse_number(text).has_value();
}

}  // namespace

std::optional<PartName> parse_part_name(std::string_view name) {
  if (name.size() > 64) return std::nullopt;
  std::vector<std::string> words = name_words(name);
  std::erase_if(words, [](const std::string& word) {
    return is_listed(word, box_words) || is_listed(word, unit_words) || is_listed(word, pixel_words) ||
           is_listed(word, percent_words);
  });
  if (!words.empty())
    for (const std::string_view start : {"bbox", "box", "roi"})
      if (words[0].starts_with(start)) words[0].erase(0, start.size());
  for (std::size_t first = 0; first < words.size(); ++first) {
    const std::string key = join(std::span{words}.subspan(first), "", std::identity{});
    for (std::size_t part = 0; part < box_part_keys.size(); ++part)
      if (is_listed(key, box_part_keys.at(part)))
        return PartName{join(std::span{words}.first(first), "", std::identity{}), key, static_cast<BoxPart>(part)};
  }
  return std::nullopt;
}

bool Coordinates::is_numeric(std::size_t column) const {
  return free_.first(column).empty() || free_.mostly_holds(column, is_decimal_number);
}

void Coordinates::probe_sizes(std::size_t column, std::size_t count) {
  std::vector<std::uint32_t> images;
  for (const CsvRecord& record : source_.records)
    if (has_runs(record[column]) && (images.empty() || images.back() != record.image)) images.push_back(record.image);
  for (const std::size_t at : spread_positions(images.size(), count)) try {
      if (sizes_.contains(images[at])) continue;
      const Bytes bytes = free_.reading().dataset.samples[images[at]].image.bytes(64 << 20);
      sizes_[images[at]] = frame_of(read_header(bytes, {}), free_.reading().input.labels_in_stored_frame).size;
    } catch (const InputError&) {
      continue;  // It fails by name when it is read.
    }
}

std::optional<Point> Coordinates::size_of(const CsvRecord& record, CsvUnits units) const {
  if (units.are_fractions) return Point{1.0 * units.full_side, 1.0 * units.full_side};
  if (columns_.width && columns_.height) {
    const Point size{parse_number(record[*columns_.width]).value_or(0),
                     parse_number(record[*columns_.height]).value_or(0)};
    if (size.x > 0 && size.y > 0) return size;
  }
  const auto found = sizes_.find(record.image);
  if (found == sizes_.end()) return std::nullopt;
  return Point{1.0 * found->second.width, 1.0 * found->second.height};
}

bool Coordinates::holds_image_size(std::size_t width, std::size_t height) {
  probe_sizes(width, 8);
  int votes = 0;
  for (const CsvRecord& record : source_.records)
    if (const auto found = sizes_.find(record.image); found != sizes_.end() && !record[width].empty()) {
      const Size size = found->second;
      const std::pair given{parse_number(record[width]).value_or(0), parse_number(record[height]).value_or(0)};
      const std::pair<double, double> upright{size.width, size.height}, turned{size.height, size.width};
      votes += given == upright || given == turned ? 1 : -1;
    }
  return votes > 0;
}

void Coordinates::use_decimal_points(const Columns& columns) {
  const auto has_decimal_comma = [](std::string_view cell) {
    const std::size_t comma = cell.find(',');
    return comma != std::string_view::npos && (comma + 4 != cell.size() || cell.starts_with("0,")) &&
           is_decimal_number(cell);
  };
  if (std::ranges::none_of(columns,
                           [&](std::size_t column) { return free_.find(column, has_decimal_comma) != nullptr; }))
    return;
  for (CsvRecord& record : source_.records)
    for (const std::size_t column : columns)
      if (is_decimal_number(record[column])) std::ranges::replace(record.cells[column], ',', '.');
}

CsvUnits Coordinates::units_of(const Columns& columns) const {
  CsvUnits units;
  bool is_fractional = false;
  double largest = 0;
  for (const CsvRecord& record : source_.records)
    for (const std::size_t column : columns)
      for (const std::string_view text : numbers_in(record[column])) {
        const double value = parse_number(text).value_or(0);
        largest = std::max(largest, value);
        is_fractional |= value != std::floor(value);
        units.has_decimals |= text.find('.') != std::string_view::npos;
      }
  units.are_fractions = is_fractional && largest < 1.5;
  const auto says_percent = [&](std::size_t column) {
    return has_word(source_.name_of(column), percent_words) || source_.name_of(column).find('%') != std::string::npos;
  };
  if (!units.are_fractions && std::ranges::any_of(columns, says_percent))
    return {.are_fractions = true, .full_side = 100};
  return units;
}

void Coordinates::refuse_possible_percentages(const Columns& columns,
                                              const std::function<std::optional<Point>(const CsvRecord&)>& farthest) {
  constexpr double largest_percentage = 101, large_side = 200;
  const auto says_pixels = [&](std::size_t column) { return has_word(source_.name_of(column), pixel_words); };
  if (free_.reading().is_own_output || std::ranges::any_of(columns, says_pixels)) return;
  std::set<std::pair<double, double>> in_large_images;
  bool has_fraction = false;
  for (const CsvRecord& record : source_.records)
    if (const auto point = farthest(record)) {
      if (std::max(point->x, point->y) > largest_percentage) return;
      const Point size = size_of(record).value_or(Point{});
      if (std::max(size.x, size.y) < large_side) continue;
      in_large_images.emplace(point->x, point->y);
      for (const std::size_t column : columns)
        for (const std::string_view text : numbers_in(record[column]))
          has_fraction |= std::fmod(parse_number(text).value_or(0), 1) != 0;
    }
  // One or two whole positions may well lie in the corner by chance.
  if (in_large_images.size() < 3 && !has_fraction) return;
  free_.reading().refuse_without_retry(source_.about(
      columns[0], "all coordinates lie within 100 pixels of the top left corner, so they could be percentages",
      fmt::format(R"(Rename the column "{0}" to "{0}_percent" or to "{0}_px".)", source_.name_of(columns[0]))));
}

void Coordinates::find_size() {
  const auto find_side = [&](BoxPart part, bool is_owned) {
    return free_.where([&](std::size_t column) {
      const auto name = parse_part_name(source_.name_of(column));
      const bool fits = is_owned ? name && is_listed(name->owner, image_words) : name && name->key == free_.key(column);
      return fits && name->part == part && is_numeric(column);
    });
  };
  for (const bool is_owned : {true, false}) {
    const Columns widths = find_side(BoxPart::width, is_owned), heights = find_side(BoxPart::height, is_owned);
    if (widths.empty() || heights.empty()) continue;
    // Beside coordinates, a size that is not the image's has to fail it. Elsewhere it may be that of anything.
    const bool has_coordinates = columns_.shapes.box || !free_
                                                             .where([&](std::size_t column) {
                                                               return names_coordinates(source_.name_of(column)) ||
                                                                      is_listed(free_.key(column), "encodedpixels");
                                                             })
                                                             .empty();
    if (!has_coordinates && !holds_image_size(widths[0], heights[0])) continue;
    columns_.width = free_.take(widths[0]);
    columns_.height = free_.take(heights[0]);
    return;
  }
}

}  // namespace augmill
