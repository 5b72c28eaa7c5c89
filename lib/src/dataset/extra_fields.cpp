#include "dataset/extra_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "annotation/keypoint_symmetry.hpp"
#include "dataset/text.hpp"

namespace augmill {
namespace {

// Points, rings of points, and objects such as {"x": 1, "y": 2} or an RLE, which count only if `in_objects`.
bool has_number_list(JsonView value, bool in_objects, int depth = 0) {
  constexpr int deepest = 4;
  if (depth > deepest || !(value.is_array() || value.is_object())) return false;

  std::vector<JsonView> parts = value.elements();
  for (const JsonView::Member& one : value.members()) parts.push_back(one.value);
  const auto is_number = [](JsonView part) { return !part.is_string() && part.number().has_value(); };
  return ((value.is_array() || in_objects) && std::ranges::count_if(parts, is_number) > 1) ||
         std::ranges::any_of(parts, [&](JsonView part) { return has_number_list(part, in_objects, depth + 1); });
}

// A number called "center_x", say, at any depth.
bool has_x(const JsonView::Member& field, int depth = 0) {
  constexpr int deepest = 4;
  if (field.value.number()) {
    const std::string words = spaced_words(field.key);
    return words.ends_with(" x ") || words.ends_with(" cx ") || words.ends_with(" xmin ");
  }
  const auto within = [&](const JsonView::Member& one) { return has_x(one, depth + 1); };
  return depth < deepest &&
         (std::ranges::any_of(field.value.members(), within) ||
          std::ranges::any_of(field.value.elements(), [&](JsonView one) { return within({"", one}); }));
}

}  // namespace

bool names_coordinates(std::string_view name) {
  constexpr auto words = std::to_array<std::string_view>(
      {"bbox",  "bboxes",     "bezier", "box",   "boxes",        "center",   "centre", "centroid", "contour",
       "coord", "coordinate", "corner", "hbox",  "fbox",         "vbox",     "joint",  "keypoint", "kp",
       "kpt",   "landmark",   "obb",    "point", "poly",         "polygon",  "pt",     "quad",     "rbbox",
       "rbox",  "rect",       "rle",    "segm",  "segmentation", "vertices", "xywh",   "xyxy",     "mask"});
  const std::string spaced = spaced_words(name);
  return std::ranges::any_of(words_of(spaced), [&](std::string_view word) {
    return std::ranges::count(words, word) > 0 ||
           (word.ends_with('s') && std::ranges::count(words, word.substr(0, word.size() - 1)) > 0);
  });
}

bool holds_coordinates(const JsonView::Member& field) {
  return (field.value.is_array() || field.value.is_object()) && names_coordinates(field.key) &&
         has_number_list(field.value, true);
}

void note_extra_field(const JsonView::Member& field, bool is_repaired, Annotations& annotations) {
  constexpr std::size_t most_warnings = 32;
  const bool is_left_out = holds_coordinates(field);
  const bool is_list = !is_left_out && has_number_list(field.value, false);
  if (!is_left_out && !is_list && !has_x(field)) return;

  std::string warning =
      is_left_out ? fmt::format("\"{}\" holds coordinates that cannot be moved, and is left out of objects that change",
                                field.key)
                  : fmt::format("\"{}\" {} kept as it is; any coordinates in it have not moved", field.key,
                                is_list ? "is a list of numbers that is" : "is");
  auto& warnings = is_left_out && is_repaired ? annotations.warnings : annotations.warnings_if_moved;
  if (warnings.size() < most_warnings && std::ranges::count(warnings, warning) == 0)
    warnings.push_back(std::move(warning));
}

}  // namespace augmill
