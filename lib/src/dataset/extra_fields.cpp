#include "dataset/extra_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "augmill/error.hpp"
#include "dataset/layout/infer.hpp"
#include "dataset/names.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

constexpr int deepest_field = 4;
constexpr std::size_t most_named_fields = 32;

// Points, rings of points, and objects such as {"x": 1, "y": 2} or an RLE, which count only if `in_objects`.
bool has_number_list(JsonView value, bool in_objects, int depth = 0) {
  if (depth > deepest_field || !(value.is_array() || value.is_object())) return false;

  std::vector<JsonView> parts = value.elements();
  for (const JsonView::Member& one : value.members()) parts.push_back(one.value);
  const auto is_number = [](JsonView part) { return part.number().has_value(); };
  return ((value.is_array() || in_objects) && std::ranges::count_if(parts, is_number) > 1) ||
         std::ranges::any_of(parts, [&](JsonView part) { return has_number_list(part, in_objects, depth + 1); });
}

// Whether the name has one of the words, or its plural, and is not that of something which stays true under a move.
bool names_geometry(std::string_view name, std::string_view words) {
  constexpr std::string_view unmoved =
      "color colour score conf confidence id idx index class label visibility valid count num resolution res dpi scale "
      "spacing size focal";
  const std::vector<std::string> own = name_words(name);
  const auto has_any = [&](std::string_view list) {
    return std::ranges::any_of(own, [&](std::string_view word) {
      return is_listed(word, list) || (word.ends_with('s') && is_listed(word.substr(0, word.size() - 1), list));
    });
  };
  return has_any(words) && !has_any(unmoved);
}

bool has_coordinates_within(const JsonView::Member& field, int depth) {
  const auto& [key, value] = field;
  if (!value.is_array() && !value.is_object())
    return value.number() ? names_x_coordinate(key)
                          : value.is_string() && is_number_list(value.text()) && names_coordinates(key);
  if ((names_coordinates(key) || names_x_coordinate(key)) && has_number_list(value, true)) return true;
  const auto within = [&](const JsonView::Member& one) { return has_coordinates_within(one, depth + 1); };
  return depth < deepest_field &&
         (std::ranges::any_of(value.members(), within) ||
          std::ranges::any_of(value.elements(), [&](JsonView one) { return within({"", one}); }));
}

}  // namespace

bool names_coordinates(std::string_view name) {
  return names_geometry(name,
                        "bbox bboxes bezier box boxes center centre centroid contour coord coordinate corner hbox fbox "
                        "vbox joint keypoint kp kpt landmark obb point poly polygon polyline pt quad rbbox rbox rect "
                        "rle roi seg segm segmentation vertices xy xywh xyxy mask");
}

bool names_x_coordinate(std::string_view name) {
  return name.find_first_of("xX") != std::string_view::npos && names_geometry(name, "x cx xc xmin xtl xcenter");
}

bool is_number_list(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t between = text.find_first_of(" ,;\n", text.find_first_of(digits));
  return text.find_first_not_of("0123456789.-+e ,;\t\r\n()[]\"") == std::string_view::npos &&
         text.find_first_of(digits, between) != std::string_view::npos;
}

bool holds_coordinates(const JsonView::Member& field) { return has_coordinates_within(field, 0); }

void note_number_list(const JsonView::Member& field, Annotations& annotations) {
  std::vector<std::string>& notes = annotations.warnings_if_moved;
  if (notes.size() >= most_named_fields || !has_number_list(field.value, false)) return;
  std::string note = fmt::format("the field \"{}\" is a list of numbers, and is copied unchanged", field.key);
  if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
}

void add_unmovable(std::vector<UnmovableField>& fields, std::string_view name, std::string_view file,
                   const std::function<int()>& find_line) {
  if (fields.size() < most_named_fields && std::ranges::count(fields, name, &UnmovableField::name) == 0)
    fields.push_back({std::string{name}, std::string{file}, find_line()});
}

std::vector<UnmovableField> sample_unmovable_fields(std::span<const Sample> samples,
                                                    const std::function<std::vector<UnmovableField>(File)>& find) {
  constexpr std::size_t most_files = 32;
  std::int64_t bytes_left = 8 << 20;  // A LabelMe file may hold its image.
  std::vector<File> files;
  for (const Sample& sample : samples)
    if (const LabelFile* objects = sample.object_file(); objects != nullptr && objects->file)
      files.push_back(objects->file);
  std::vector<UnmovableField> fields;
  for (const std::size_t at : spread_positions(files.size(), most_files)) try {
      for (const UnmovableField& field : find(files[at]))
        add_unmovable(fields, field.name, field.file, [&] { return field.line; });
      if (bytes_left -= files[at].size(); bytes_left < 0) break;
    } catch (const InputError&) {
      continue;  // It fails by name when its outputs are made.
    }
  return fields;
}

}  // namespace augmill
