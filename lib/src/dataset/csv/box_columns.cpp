// Finds the columns of a box, and settles its format.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "dataset/csv/coordinates.hpp"
#include "dataset/names.hpp"
#include "dataset/reading.hpp"
#include "dataset/text.hpp"
#include "util/join.hpp"

namespace augmill {
namespace {

using Parts = std::vector<BoxPart>;

Parts parts_of_format(std::string_view format) {
  using enum BoxPart;
  if (format == "xyxy") return {left, top, right, bottom};
  return format == "xywh" ? Parts{left, top, width, height} : Parts{center_x, center_y, width, height};
}

// A bare x or y gives way to a clearer name for the same edge, such as xmin.
bool gives_way(const PartName& name, std::span<const PartName> names) {
  return is_listed(name.key, "x y") && std::ranges::count(names, name.part, &PartName::part) > 1;
}

// The places of the parts of one box, with the four that give it first. Nothing unless the names make one box.
std::optional<std::vector<std::pair<BoxPart, std::size_t>>> arrange_box(std::span<const PartName> names) {
  const bool counts_from_0 = std::ranges::count(names, "x0", &PartName::key) > 0;
  std::map<BoxPart, std::size_t> places;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (gives_way(names[at], names)) continue;
    const int shift = counts_from_0 && names[at].key.ends_with('1') ? 2 : 0;
    if (!places.emplace(static_cast<BoxPart>(static_cast<int>(names[at].part) + shift), at).second) return std::nullopt;
  }
  for (const char* format : {"xyxy", "cxcywh", "xywh"}) {
    const Parts basis = parts_of_format(format);
    if (!std::ranges::all_of(basis, [&](BoxPart part) { return places.contains(part); })) continue;
    std::vector<std::pair<BoxPart, std::size_t>> arranged;
    for (const BoxPart part : basis) arranged.emplace_back(part, places.extract(part).mapped());
    arranged.insert(arranged.end(), places.begin(), places.end());
    return arranged;
  }
  return std::nullopt;
}

// The boxes of a cell such as "[[1, 2, 3, 4], [5, 6, 7, 8]]" or "1 2 3 4;5 6 7 8".
std::vector<std::string_view> listed_boxes(std::string_view cell) {
  const bool has_brackets = cell.starts_with('[') && cell.find_first_of("[({", 1) != std::string_view::npos;
  if (has_brackets) cell = cell.substr(1, cell.size() - 2);
  std::vector<std::string_view> boxes;
  for (std::size_t start = 0, end = 0; (start = cell.find_first_not_of(", ;", end)) != std::string_view::npos;) {
    end = std::min(has_brackets ? std::min(cell.find_first_of("])}", start), cell.size()) + 1 : cell.find(';', start),
                   cell.size());
    boxes.push_back(cell.substr(start, end - start));
  }
  return boxes;
}

class BoxFinder {
 public:
  BoxFinder(FreeColumns& free, Coordinates& coordinates)
      : free_(free),
        coordinates_(coordinates),
        source_(free.source()),
        columns_(source_.columns),
        shapes_(columns_.shapes),
        reading_(free.reading()) {}

  void find() {
    if (columns_.unmovable.empty()) find_box_columns();
    coordinates_.find_size();
    if (columns_.unmovable.empty() && !shapes_.box) find_box_cell();
    if (!shapes_.box) return;
    settle_box(*shapes_.box);
    check_scale(*shapes_.box);
  }

 private:
  using Columns = FreeColumns::Columns;

  [[nodiscard]] static std::optional<Box> box_in(const CsvBox& form, const Parts& parts, const CsvRecord& record) {
    std::vector<double> values;
    for (const std::string_view text : box_texts(form, record))
      if (const auto value = parse_number(text)) values.push_back(*value);
    return values.size() == 4 ? std::optional{box_from_parts(parts, values)} : std::nullopt;
  }

  // Whether a further column is this part of the box, as a width beside the corners may be.
  [[nodiscard]] bool follows_box(const CsvBox& form, BoxPart part, std::size_t column) const {
    int votes = 0;
    for (const CsvRecord& record : source_.records)
      if (const auto box = box_in(form, form.parts, record)) {
        const double slack = form.units.are_fractions ? 1e-3 * form.units.full_side
                             : part == BoxPart::area  ? box->width + box->height + 1
                                                      : 1;
        if (std::abs(value_of_part(part, *box) - parse_number(record[column]).value_or(-9)) > slack) return false;
        if (box->x > slack || part != BoxPart::width) ++votes;  // A box at the border may fill the image.
      }
    return votes > 0;
  }

  void find_box_columns() {
    std::map<std::string, std::pair<Columns, std::vector<PartName>>> by_owner;
    if (!free_.called("x3").empty()) return;
    // Beside w and h, or bbox_width and bbox_height, the bare names are those of the image's size.
    const bool has_two_sizes = free_
                                   .where([&](std::size_t column) {
                                     const auto name = parse_part_name(source_.name_of(column));
                                     return name && name->owner.empty() && name->part == BoxPart::width;
                                   })
                                   .size() > 1;
    for (const std::size_t column : free_.all())
      if (auto name = parse_part_name(source_.name_of(column));
          name && coordinates_.is_numeric(column) && !(has_two_sizes && is_listed(free_.key(column), "width height"))) {
        auto& [columns, names] = by_owner[name->owner];
        columns.push_back(column);
        names.push_back(std::move(*name));
      }
    std::vector<CsvBox> boxes;
    for (const auto& [owner, group] : by_owner)
      if (auto box = box_of_columns(group.first, group.second)) boxes.push_back(std::move(*box));
    for (const CsvBox& box : boxes)
      for (const std::size_t column : box.columns) {
        free_.take(column);
        if (boxes.size() > 1) columns_.unmovable.push_back(column);
      }
    if (boxes.size() == 1)
      shapes_.box = std::move(boxes.front());
    else
      formats_.clear();
  }

  std::optional<CsvBox> box_of_columns(const Columns& columns, std::span<const PartName> names) {
    const auto arranged = arrange_box(names);
    if (!arranged) return std::nullopt;
    coordinates_.use_decimal_points(columns);
    CsvBox box;
    for (const auto& [part, at] : std::span{*arranged}.first(4)) {
      box.parts.push_back(part);
      box.columns.push_back(columns[at]);
    }
    if (std::ranges::all_of(box.columns, [&](std::size_t column) { return free_.holds_flags(column); }) ||
        (box.parts[2] == BoxPart::width && is_listed(free_.key(box.columns[2]), "w width") &&
         coordinates_.holds_image_size(box.columns[2], box.columns[3])))
      return std::nullopt;
    box.units = coordinates_.units_of(box.columns);
    const CsvBox basis = box;
    std::set<BoxPart> others;
    for (const auto& [part, at] : std::span{*arranged}.subspan(4))
      if (follows_box(basis, part, columns[at]) && (part != BoxPart::height || others.contains(BoxPart::width))) {
        others.insert(part);
        box.parts.push_back(part);
        box.columns.push_back(columns[at]);
      }
    take_corner_or_center(basis, columns, names, box);
    // A bare x and y are a corner in most tables, but a centre in YOLO's.
    if (is_listed(names[arranged->front().second].key, "x bx") && box.parts[2] == BoxPart::width &&
        box.parts.size() == 4)
      formats_ = {"xywh", "cxcywh"};
    return box;
  }

  // An x and a y that gave way may repeat the box's corner or its centre. Otherwise they are left to be a keypoint.
  void take_corner_or_center(const CsvBox& basis, const Columns& columns, std::span<const PartName> names,
                             CsvBox& box) const {
    std::map<BoxPart, std::size_t> bare;
    for (std::size_t at = 0; at < names.size(); ++at)
      if (gives_way(names[at], names)) bare[names[at].part] = columns[at];
    if (bare.size() != 2) return;
    using enum BoxPart;
    for (const auto& [x, y] : {std::pair{left, top}, std::pair{center_x, center_y}})
      if (follows_box(basis, x, bare[left]) && follows_box(basis, y, bare[top])) {
        box.parts.insert(box.parts.end(), {x, y});
        box.columns.insert(box.columns.end(), {bare[left], bare[top]});
        return;
      }
  }

  // The parts that the keys of a cell such as {"x": 1, "y": 2, "w": 3, "h": 4} name, in their order.
  [[nodiscard]] static std::optional<Parts> keyed_parts(std::string_view cell) {
    const std::vector<std::string_view> tokens = tokens_in(cell);
    std::vector<PartName> names;
    for (std::size_t at = 0; at < tokens.size() && tokens.size() == 8; at += 2)
      if (auto name = parse_part_name(tokens[at])) names.push_back(std::move(*name));
    const auto arranged = names.size() == 4 ? arrange_box(names) : std::nullopt;
    if (!arranged) return std::nullopt;
    Parts parts(4);
    for (const auto& [part, at] : *arranged) parts[at] = part;
    return parts;
  }

  void find_box_cell() {
    const auto first_box = [](std::string_view cell) {
      const std::vector<std::string_view> boxes = numbers_in(cell).size() > 4 ? listed_boxes(cell) : std::vector{cell};
      return boxes.empty() ? cell : boxes.front();
    };
    const auto is_plain = [&](std::string_view cell) {
      return numbers_in(first_box(cell)).size() == 4 && tokens_in(first_box(cell)).size() == 4;
    };
    const Columns found = free_.where([&](std::size_t column) {
      const std::string_view name = source_.name_of(column);
      const auto parts = keyed_parts(first_box(free_.first(column)));
      if (parts)
        return free_.holds(column, [&](std::string_view cell) { return keyed_parts(first_box(cell)) == parts; });
      return (has_word(name, box_words) || has_word(name, "xyxy xywh cxcywh")) && free_.mostly_holds(column, is_plain);
    });
    if (found.size() != 1) return;
    const std::size_t column = found.front();
    CsvBox box{.columns = found, .units = coordinates_.units_of(found)};
    const auto is_list = [](std::string_view cell) {
      return numbers_in(cell).size() > 4 && listed_boxes(cell).size() > 1;
    };
    if (const CsvRecord* listing = free_.find(column, is_list)) {
      // The classes of such boxes would be a list too.
      const auto is_about_boxes = [&](std::size_t other) {
        return other != column && (is_class_key(free_.key(other)) || free_.first(other).starts_with('['));
      };
      if (columns_.label || !free_.where(is_about_boxes).empty()) return;
      box.list = (*listing)[column].starts_with('[') ? CsvList{"[", ", ", "]"} : CsvList{.separator = ";"};
    }
    const std::string_view name = source_.name_of(column);
    const std::string_view example = first_box(free_.first(column));
    if (auto parts = keyed_parts(example)) {
      if (parts == parts_of_format("xywh") && tokens_in(example).front() == "x")
        formats_ = {"xywh", "cxcywh"};  // Create ML and Roboflow give centres under these keys.
      else
        box.parts = std::move(*parts);
    } else if (has_word(name, "xyxy voc pascal corners")) {
      box.parts = parts_of_format("xyxy");
    } else if (has_word(name, "cxcywh yolo")) {
      box.parts = parts_of_format("cxcywh");
    } else if (has_word(name, "coco")) {
      box.parts = parts_of_format("xywh");
    } else if (has_word(name, "xywh")) {
      formats_ = {"xywh", "cxcywh"};
    } else {
      formats_ = {"xyxy", "xywh", "cxcywh"};
    }
    if (box.parts.empty()) box.parts = parts_of_format(formats_.front());
    free_.take(column);
    if (box.list) give_each_box_a_record(column);
    shapes_.box = std::move(box);
  }

  void give_each_box_a_record(std::size_t column) {
    for (CsvRecord& record : std::exchange(source_.records, {})) {
      const std::string cell{record[column]};
      const std::vector<std::string_view> boxes =
          is_missing_value(cell) ? std::vector<std::string_view>{} : listed_boxes(cell);
      if (!boxes.empty()) record.cells[column].clear();
      for (const std::string_view box : boxes) source_.records.emplace_back(record).cells[column] = box;
      if (boxes.empty()) source_.records.push_back(std::move(record));
    }
  }

  // How many boxes are inside out in this format, or reach well past their image.
  [[nodiscard]] std::size_t count_misfits(const CsvBox& form, std::string_view format) const {
    const Parts parts = parts_of_format(format);
    return std::ranges::count_if(source_.records, [&](const CsvRecord& record) {
      const auto box = box_in(form, parts, record);
      if (!box) return false;
      const Point size = coordinates_.size_of(record, form.units).value_or(Point{1e12, 1e12});
      const auto misfits = [&](double low, double length, double side) {
        const double slack = length / 10 + (form.units.are_fractions ? 0.002 * side : 1);
        return length <= 0 || low < -slack || low + length > side + slack;
      };
      return misfits(box->x, box->width, size.x) || misfits(box->y, box->height, size.y);
    });
  }

  // The centres of boxes of whole pixels end in .5 exactly where the side is odd. Corners have no reason to.
  [[nodiscard]] bool has_half_pixel_centers(const CsvBox& form) const {
    const Parts parts = parts_of_format("cxcywh");
    int odd_sides = 0;
    for (const CsvRecord& record : source_.records)
      if (const auto box = box_in(form, parts, record)) {
        for (const double value : {box->x, box->y, box->width, box->height})
          if (value != std::floor(value)) return false;
        odd_sides += static_cast<int>(std::fmod(box->width, 2) + std::fmod(box->height, 2));
      }
    return odd_sides >= 2;
  }

  // The manifest of augmill's own output has the --box-format of its run.
  [[nodiscard]] bool was_written_as(std::string_view format) const {
    const File manifest = reading_.files.find(folder_prefix(source_.files.front().name) + "manifest.jsonl");
    return manifest && manifest.text_head().find(fmt::format(R"("box_format":"{}")", format)) != std::string::npos;
  }

  // Where the names leave several formats open, the values decide, or else the user.
  void settle_box(CsvBox& box) {
    const auto use = [&](std::string_view format) { std::ranges::copy(parts_of_format(format), box.parts.begin()); };
    if (!reading_.input.box_format.empty()) {
      use(reading_.input.box_format);
      return;
    }
    for (const std::string_view format : formats_)
      if (was_written_as(format)) {
        use(format);
        return;
      }
    if (formats_.empty()) return;
    if (!columns_.width && !box.units.are_fractions) coordinates_.probe_sizes(box.columns[0], 32);
    std::map<std::string_view, std::size_t> misfits;
    for (const std::string_view format : formats_) misfits[format] = count_misfits(box, format);
    // Centres in pixels are so rare that they count only where nothing else fits. Even then, the user has to agree.
    if (!box.units.are_fractions) std::erase(formats_, "cxcywh");
    const auto misfits_of = [&](std::string_view format) { return misfits[format]; };
    const std::size_t fewest = misfits_of(std::ranges::min(formats_, {}, misfits_of));
    std::erase_if(formats_, [&](std::string_view format) { return misfits_of(format) > 4 * fewest; });
    const bool suits_centers =
        box.units.are_fractions
            ? formats_.size() > 1 && formats_.back() == "cxcywh" && formats_.front() != "xyxy"
            : 4 * misfits_of("cxcywh") < fewest || (misfits_of("cxcywh") <= fewest && has_half_pixel_centers(box));
    if (suits_centers) {
      std::erase(formats_, "cxcywh");
      formats_.insert(formats_.begin(), "cxcywh");
    }
    use(formats_.front());
    if (formats_.size() == 1 ||
        std::ranges::none_of(source_.records, [&](const CsvRecord& one) { return shapes_.are_in(one); }))
      return;
    const auto describe = [](std::string_view format) {
      return fmt::format("{} ({})",
                         format == "xyxy"   ? "two corners"
                         : format == "xywh" ? "a corner and a size"
                                            : "a centre and a size",
                         format);
    };
    reading_.retry.box_format = formats_.front();
    reading_.refuse(source_.about(box.columns[0],
                                  fmt::format("the boxes in \"{}\" could be {}", source_.name_of(box.columns[0]),
                                              join(formats_, " or ", describe)),
                                  "Choose with --box-format."));
  }

  // As when the images were scaled down after they were labelled. A declared size is checked for each image.
  void check_scale(const CsvBox& form) {
    if (form.units.are_fractions) return;
    if (!columns_.width) coordinates_.probe_sizes(form.columns[0], 8);
    coordinates_.refuse_possible_percentages(form.columns, [&](const CsvRecord& record) {
      const auto box = box_in(form, form.parts, record);
      return box ? std::optional{Point{box->x + box->width, box->y + box->height}} : std::nullopt;
    });
    if (columns_.width) return;
    std::size_t count = 0;
    std::vector<const CsvRecord*> outside;
    for (const CsvRecord& record : source_.records) {
      const auto size = coordinates_.size_of(record);
      const auto box = size ? box_in(form, form.parts, record) : std::nullopt;
      if (!box) continue;
      ++count;
      if (centre_of(*box).x > size->x || centre_of(*box).y > size->y) outside.push_back(&record);
    }
    if (outside.size() < 2 || 3 * outside.size() < count) return;
    reading_.refuse(source_
                        .error(*outside.front(), "the box lies outside its image, and so do many others",
                               "If the images were resized, scale the boxes by the same factor.")
                        .diagnostic());
  }

  FreeColumns& free_;
  Coordinates& coordinates_;
  CsvSource& source_;
  CsvColumns& columns_;
  CsvShapes& shapes_;
  Reading& reading_;
  std::vector<std::string_view> formats_;  // Those that the box's names allow, if there are several.
};

}  // namespace

void find_box_and_size(FreeColumns& columns, Coordinates& coordinates) { BoxFinder{columns, coordinates}.find(); }

}  // namespace augmill
