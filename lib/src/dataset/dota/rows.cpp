#include "dataset/dota/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "annotation/oriented_box.hpp"
#include "augmill/error.hpp"
#include "dataset/text.hpp"
#include "util/hash.hpp"
#include "util/join.hpp"
#include "util/string_escape.hpp"

namespace augmill {
namespace {

struct DotaHeader {
  std::vector<std::string> lines;
};

// As it was typed.
struct DotaRow {
  std::string corners, difficult;
};

bool is_dota_header(std::string_view line) {
  const std::string_view key = line.substr(0, line.find(':'));
  return key.size() < line.size() && split_words(key).size() == 1 && !parse_number(trimmed(key));
}

Object parse_dota_row(std::span<const std::string_view> words) {
  if (words.size() != 9 && words.size() != 10)
    throw InputError{
        fmt::format("the row has {} fields, but a DOTA row has 8 coordinates, a class name without spaces, and an "
                    "optional difficult flag",
                    words.size())};
  const auto number = [&](std::size_t field) {
    if (const auto value = parse_number(words[field])) return *value;
    throw InputError{fmt::format("field {} is \"{}\", not a number", field + 1, words[field].substr(0, 40))};
  };
  OrientedBox box;
  for (std::size_t corner = 0; corner < 4; ++corner) box.at(corner) = {number(2 * corner), number(2 * corner + 1)};
  if (!is_utf8(words[8]))
    throw InputError{Diagnostic{.message = "the class name is not UTF-8", .hint = "Save the file as UTF-8."}};
  Object object{.category = unlisted({.name = read_class_name(words[8])}), .region = box};
  object.difficult = words.size() == 10 && number(9) != 0;
  object.native = DotaRow{join(words.first(8), " ", std::identity{}), std::string{words.size() == 10 ? words[9] : ""}};
  return object;
}

// DOTA's corners go clockwise. After a mirror the first edge, which is the object's front, stays the first.
std::string format_dota_corners(OrientedBox box) {
  if (const Axes axes = axes_of(box); cross(axes.first, axes.second) < 0) box = {box[1], box[0], box[3], box[2]};
  std::string text;
  for (const Point corner : box)
    for (const double value : {corner.x, corner.y}) {
      if (!text.empty()) text += ' ';
      append_hundredths(text, value);
    }
  return text;
}

// The ground sample distance is the metres in a pixel. DOTA has "null" where that is not known.
std::string rescaled_header(const std::string& line, double scale) {
  const auto metres = line.starts_with("gsd:") ? parse_number(trimmed(std::string_view{line}.substr(4))) : std::nullopt;
  if (!metres || std::abs(scale - 1) < 1e-9) return line;
  return scale > 0 ? fmt::format("gsd:{:.6g}", *metres / scale) : "gsd:null";
}

}  // namespace

bool looks_like_dota(std::string_view text, bool is_in_label_txt) {
  for (const std::string_view line : split_lines(text)) {
    if (line.starts_with("imagesource:") || line.starts_with("gsd:")) return true;
    if (line.empty() || is_dota_header(line)) continue;
    const std::vector<std::string_view> words = split_words(line);
    const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
    const auto numbers = std::ranges::find_if_not(words, is_number) - words.begin();
    return words.size() >= 9 && (numbers == 8 || (numbers == 10 && is_in_label_txt));
  }
  return false;
}

Annotations parse_dota(std::string_view text, std::string_view origin, const Frame& frame) {
  Annotations annotations = Annotations::of_objects(frame);
  DotaHeader header;
  int number = 0;
  std::size_t record = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (line.empty()) continue;
    if (record == 0 && is_dota_header(line)) {
      header.lines.emplace_back(line);
      continue;
    }
    try {
      Object object = parse_dota_row(split_words(line));
      object.record = record++;
      annotations.add(std::move(object));
    } catch (const InputError& error) {
      throw InputError{error.about(origin, number)};
    }
  }
  annotations.native = std::move(header);
  annotations.hash = hash_of(text);
  return annotations;
}

std::string format_dota(const Annotations& annotations) {
  std::string text;
  const bool is_mixed = std::ranges::any_of(annotations.objects, [](const Object& one) { return one.source != 0; });
  if (const auto* header = std::any_cast<DotaHeader>(&annotations.native))
    for (const std::string& line : header->lines)
      text += rescaled_header(line, is_mixed ? 0 : annotations.scale) + '\n';
  for (const Object& object : annotations.objects) {
    const auto* row = std::any_cast<DotaRow>(&object.native);
    text +=
        row != nullptr && !object.changed ? row->corners : format_dota_corners(std::get<OrientedBox>(object.region));
    text += ' ' + dota_name(object.category->name);
    if (row == nullptr)
      text += object.difficult ? " 1" : " 0";
    else if (!row->difficult.empty())
      text += ' ' + row->difficult;
    text += '\n';
  }
  return text;
}

std::string dota_name(std::string_view name) {
  return trimmed(name).empty() ? "-" : join(split_words(name), "-", std::identity{});
}

}  // namespace augmill
