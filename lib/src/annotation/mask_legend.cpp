#include "annotation/mask_legend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "augmill/error.hpp"

namespace augmill {
namespace {

// If the palette shows a value in the colour of another class, either class may be meant.
void check_palette_color(const Mask& mask, MaskValue index, const MaskLegend& legend) {
  if (index >= mask.palette.size() || legend.class_of(index).role == PixelRole::ignored) return;
  const MaskValue color = value_of_color(mask.palette[index]);
  if (legend.class_of(index).color == color) return;
  for (const auto& [value, other] : legend.classes)
    if (other.color == color)
      throw InputError{Diagnostic{
          .other = legend.file,
          .message = fmt::format("the mask's value {} has the colour of \"{}\", but that class has the value {} in {}",
                                 index, other.name, value, legend.file),
          .hint = "If the colours stand for the classes, save the masks as RGB."}};
}

// The legend of the gray masks that hold the keys of `classes`.
MaskLegend legend_after(const MaskLegend& before, std::map<MaskValue, MaskClass> classes) {
  MaskLegend after{.classes = std::move(classes),
                   .is_complete = true,
                   .file = before.file,
                   .is_from_data_yaml = before.is_from_data_yaml};
  for (MaskClass& one : std::views::values(after.classes)) one.color.reset();
  return after;
}

}  // namespace

MaskClass MaskLegend::class_of(MaskValue value) const {
  const auto listed = classes.find(value);
  MaskClass found = listed != classes.end() ? listed->second : MaskClass{.id = static_cast<int>(value & 0xffffff)};
  if (found.name.empty() && found.role == PixelRole::object)
    found.name = has_colors || is_color(value) ? color_name(value) : std::to_string(value);
  return found;
}

std::optional<MaskValue> MaskLegend::value_named(std::string_view name) const {
  for (const auto& [value, one] : classes)
    if (one.name == name && !name.empty()) return value;
  return std::nullopt;
}

std::map<int, std::string> MaskLegend::names() const {
  std::map<int, std::string> by_id;
  for (const MaskClass& one : std::views::values(classes))
    if (!one.name.empty() && (one.role != PixelRole::ignored || one.id < int{void_value}))
      by_id.emplace(one.id, one.name);
  return by_id;
}

MaskLegend legend_of_names(const std::vector<std::string>& names) {
  MaskLegend legend{.file = names.empty() ? "" : "classes"};
  legend.classes[void_value] = {.role = PixelRole::ignored, .id = void_value};
  for (int id = 0; id < std::ssize(names); ++id)
    legend.classes[id] = {names[id], id == 0 ? PixelRole::background : PixelRole::object, id};
  return legend;
}

void check_values(const Mask& mask, const MaskLegend& legend) {
  const bool has_alpha = mask.channels % 2 == 0;
  if (!legend.is_complete && !legend.may_mix_1_and_255 && !has_alpha) return;
  const std::set<MaskValue> values = values_in(mask);
  if (has_alpha && values.size() == 1 &&
      !std::equal(mask.samples.begin() + mask.pixel_bytes(), mask.samples.end(), mask.samples.begin()))
    throw InputError{Diagnostic{.message = "the mask has only one colour, and its shapes are in the alpha channel",
                                .hint = "Save the alpha channel as a gray PNG."}};
  for (const MaskValue value : values) {
    if (legend.is_complete && !legend.classes.contains(value)) {
      const std::string what =
          fmt::format("the mask has the {} {}", is_color(value) ? "colour" : "value", legend.class_of(value).name);
      throw InputError{Diagnostic{
          .kind = DiagnosticKind::unnamed_class,
          .other = legend.file,
          .message = legend.has_names()
                         ? fmt::format("{}, which {} does not assign to exactly one class", what, legend.file)
                         : what + ", but the other masks are black and white",
          .hint = legend.has_names() ? "Add its class to that file, or correct the mask."
                                     : R"(Name every value in a classes.txt, with lines such as "255: road".)"}};
    }
    check_palette_color(mask, value, legend);
  }
  if (legend.may_mix_1_and_255 && values.contains(void_value) && !values.contains(1) && values.size() <= 2)
    throw InputError{Diagnostic{
        .message = "the mask has the value 255 where other masks have 1, so 255 could be the same class or void",
        .hint = R"(Add a classes.txt with the line "1: NAME", and either "255: NAME" or "255: void".)"}};
}

ClassMask classify_pixels(const Mask& mask, const MaskLegend& legend) {
  ClassMask result;
  std::map<std::string, int> place_of_name;
  std::map<MaskValue, int> places;
  for (const MaskValue value : values_in(mask)) {
    MaskClass found = legend.class_of(value);
    result.has_void |= found.role == PixelRole::ignored;
    if (found.role != PixelRole::object) {
      places[value] = 0;
      continue;
    }
    const auto [entry, is_new] = place_of_name.try_emplace(found.name, std::ssize(result.classes) + 1);
    if (is_new) result.classes.push_back(std::move(found));
    places[value] = entry->second;
  }
  if (places.size() > most_mask_values)
    throw InputError{fmt::format("the mask has more than {} different values or colours, which is too many for classes",
                                 most_mask_values)};
  result.places = renumber_values(mask, places);
  return result;
}

Renumbered with_class_ids(const MaskLegend& legend) {
  const auto is_id = [](const auto& entry) { return std::cmp_equal(entry.first, entry.second.id); };
  if (!legend.is_complete || !legend.has_names() || std::ranges::all_of(legend.classes, is_id)) return {legend};
  std::map<MaskValue, MaskClass> classes;
  std::map<MaskValue, int> values;
  for (const auto& [value, one] : legend.classes) classes.emplace(values[value] = one.id, one);
  Renumbered result{legend_after(legend, std::move(classes)), std::move(values)};
  result.legend.fill = legend.class_of(legend.fill).id;
  return result;
}

Renumbered with_new_names(const MaskLegend& legend,
                          const std::function<std::optional<std::string>(const std::string&)>& new_name) {
  Renumbered renamed{legend};
  std::map<int, std::string> kept;  // By the old id.
  std::optional<std::string> background;
  bool drops = false;
  for (MaskClass& one : std::views::values(renamed.legend.classes)) {
    const auto name = one.name.empty() ? std::nullopt : new_name(one.name);
    if (one.role == PixelRole::background && background.value_or("").empty()) background = name.value_or(one.name);
    if (one.role == PixelRole::object && name) kept[one.id] = *name;
    drops |= one.role == PixelRole::object && !name;
    one.name = name.value_or(one.role == PixelRole::object ? "" : one.name);
  }

  // Without a background, one class and void would read back as black and white.
  const auto all_names = std::views::values(kept);
  if (!background && std::set<std::string>(all_names.begin(), all_names.end()).size() <= 1) background = "background";
  std::map<std::string, int> ids;
  if (background) ids[*background] = 0;
  const std::size_t unmerged = ids.size() + kept.size();
  for (const std::string& name : all_names) ids.try_emplace(name, std::ssize(ids));
  if (!drops && ids.size() == unmerged) return renamed;

  const int void_id = ids.size() > void_value ? 0xffff : void_value;
  std::map<MaskValue, MaskClass> classes;
  classes[void_id] = {void_id > 0xff ? "__ignore__" : "", PixelRole::ignored, void_id};
  for (const auto& [name, id] : ids)
    classes[id] = {name, background && id == 0 ? PixelRole::background : PixelRole::object, id};
  std::map<MaskValue, int> values;
  for (const auto& [value, one] : renamed.legend.classes)
    if (one.role == PixelRole::object && !one.name.empty())
      values[value] = ids.at(one.name);
    else
      values[value] = background && one.role != PixelRole::ignored ? 0 : void_id;
  Renumbered result{legend_after(legend, std::move(classes)), std::move(values)};
  result.legend.fill = result.values.at(legend.fill);
  return result;
}

}  // namespace augmill
