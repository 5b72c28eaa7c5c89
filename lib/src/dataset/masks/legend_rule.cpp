#include "dataset/masks/legend_rule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <numeric>
#include <ranges>
#include <string>
#include <utility>

#include "augmill/error.hpp"
#include "dataset/masks/mask_file.hpp"
#include "dataset/masks/soft_edges.hpp"
#include "dataset/names.hpp"
#include "util/unicode.hpp"

namespace augmill {
namespace {

using Values = std::set<MaskValue>;

bool says_background(std::string_view name) {
  return has_word(name, "background") ? name_words(name).size() <= 2 : to_lower(name) == "bg";
}

bool says_ignore(std::string_view name) { return is_listed(to_lower(name), "__ignore__ ignore ignored ignore_label"); }
bool says_void(std::string_view name) { return is_listed(to_lower(name), "void unlabeled unlabelled"); }
bool says_no_class(const LegendEntry& entry) {
  return says_background(entry.name) || says_ignore(entry.name) || says_void(entry.name);
}

bool says_absence(std::string_view name) { return has_word(name, "no non not none healthy normal negative other"); }

Diagnostic doubt_of_white(std::string_view name) {
  return {.message = "white surrounds the shapes in the masks, so it could be the background or a class",
          .hint = fmt::format(R"(Name each value in a classes.txt. For black shapes on white, write the lines )"
                              R"("0: {0}" and "255: background". If white is the class, write "255: {0}".)",
                              name)};
}

// The value of the one class, in masks that are black and one other level.
std::optional<MaskValue> foreground_of(const MaskSurvey& masks) {
  Values shown = masks.values(PaletteUse::color);
  // A few stray values must not turn the white of all the other masks into void.
  if (masks.is_mostly_black_and_white() && !are_visible_levels(shown)) return 255;
  shown.erase(0);
  if (shown.size() != 1) return std::nullopt;
  const MaskValue value = *shown.begin();
  return value == 255 || value == 0xffff || (!masks.has_palette() && are_visible_levels(shown)) ? std::optional{value}
                                                                                                : std::nullopt;
}

// Where a dataset has a background, a class called "void" is a real one, as among the defects of a casting.
void assign_roles(MaskLegend& legend) {
  const auto zero = legend.classes.find(0);
  const bool has_background = zero == legend.classes.end() || says_background(zero->second.name);
  std::map<std::string, int> ids;
  for (auto& [value, one] : legend.classes) {
    const bool may_be_void = value == void_value || !has_background || legend.has_colors;
    if (says_ignore(one.name) || (says_void(one.name) && value != 0 && may_be_void))
      one.role = PixelRole::ignored;
    else if (value == 0 ? says_background(one.name) || says_void(one.name)
                        : says_background(one.name) && (zero == legend.classes.end() || !has_background))
      one.role = PixelRole::background;
    one.id = ids.try_emplace(one.name, one.id).first->second;
  }
}

// Black is the background, and white and VOC's border are void, unless the file says otherwise.
void add_unlisted_values(MaskLegend& legend, const Values& seen) {
  const bool has_background =
      std::ranges::count(std::views::values(legend.classes), PixelRole::background, &MaskClass::role) > 0;
  const bool uses_id_0 = std::ranges::count(std::views::values(legend.classes), 0, &MaskClass::id) > 0;
  if (!has_background && !uses_id_0)
    legend.classes.try_emplace(0, MaskClass{"background", PixelRole::background});
  else if (!legend.has_colors || seen.contains(0))
    legend.classes.try_emplace(0, MaskClass{.role = PixelRole::ignored, .id = void_value});
  legend.classes.try_emplace(void_value, MaskClass{.role = PixelRole::ignored, .id = void_value});
  if (legend.has_colors)
    legend.classes.try_emplace(value_of_color(voc_color(void_value)),
                               MaskClass{.role = PixelRole::ignored, .id = void_value});
}

// A border must invent no class: it is void where the masks use void or have no background.
MaskValue fill_of(const MaskLegend& legend, const Values& seen) {
  const auto rank = [&](const std::pair<const MaskValue, MaskClass>& entry) {
    const auto& [value, one] = entry;
    if (one.role == PixelRole::object) return 0;
    if (one.role == PixelRole::background) return 3;
    if (value == void_value && (seen.contains(value) || legend.is_from_data_yaml)) return 4;
    return seen.contains(value) ? 2 : 1;
  };
  const auto best = std::ranges::max_element(legend.classes, {}, rank);
  return best == legend.classes.end() ? 0 : best->first;
}

void set_fill_and_levels(MaskLegend& legend, const MaskSurvey& masks) {
  const Values seen = masks.values(legend.palette);
  legend.fill = legend.may_mix_1_and_255 ? 0 : fill_of(legend, seen);
  if (!legend.has_names() && masks.is_inverted()) legend.fill = 255;
  legend.is_soft = masks.is_soft();
  Values levels = legend.has_names() ? Values{} : seen;
  for (const auto& [value, one] : legend.classes)
    if (!one.name.empty() || seen.contains(value)) levels.insert(value);
  if (levels.size() < 2) levels.insert(0);
  if (levels.size() < 2) levels.insert(255);
  if ((legend.has_names() || levels.size() == 2) && are_visible_levels(levels))
    legend.levels.assign(levels.begin(), levels.end());
}

bool may_mix_1_and_255(const MaskSurvey& masks) {
  const auto is_expected = [](MaskValue value) { return value <= 1 || value == void_value; };
  const Values seen = masks.values(PaletteUse::index);
  return seen.contains(1) && std::ranges::all_of(seen, is_expected) && !masks.has_palette() &&
         !masks.has_void_beside_class();
}

// Finds the value that each class of a file has in the masks.
class LegendMatcher {
 public:
  LegendMatcher(const MaskSurvey& masks, const LegendFile& file)
      : masks_(masks),
        file_(file),
        entries_(file.entries),
        legend_{.classes = {}, .is_complete = true, .file = file.name, .is_from_data_yaml = file.is_data_yaml} {}

  MaskLegend match() && {
    if (!file_.label_mapping.empty() || !(match_two_levels() || match_colors())) match_values();
    set_fill_and_levels(legend_, masks_);
    require_a_class();
    legend_.is_complete = !legend_.doubt;
    if (legend_.doubt) legend_.fill = decide_legend(masks_).fill;
    return std::move(legend_);
  }

 private:
  void doubt(std::string message, std::string hint) {
    if (!legend_.doubt) legend_.doubt = {.file = file_.name, .message = std::move(message), .hint = std::move(hint)};
  }

  // The file is about something else if the masks have values, and it names none of those.
  void require_a_class() {
    if (masks_.is_soft() && !legend_.levels.empty()) return;  // Rounding checks each mask.
    Values seen = masks_.values(legend_.palette);
    // Any list may name 0, so among levels such as 0 and 255, that shows nothing.
    if (legend_.class_of(0).role != PixelRole::object || (seen.size() > 1 && are_visible_levels(seen))) seen.erase(0);
    if (masks_.has_palette()) seen.erase(void_value);
    const auto is_named = [&](MaskValue value) {
      return legend_.classes.contains(value) && !legend_.classes.at(value).name.empty();
    };
    if (seen.empty() || std::ranges::any_of(seen, is_named)) return;
    const MaskValue example = *seen.rbegin();
    doubt(fmt::format("the file names none of the values that the masks have, such as {}",
                      is_color(example) ? color_name(example) : std::to_string(example)),
          fmt::format(R"(Put the value or the colour beside each name, as in "255: {0}" or "{0}: 128,0,0".)",
                      entries_.back().name));
  }

  [[nodiscard]] bool lists_color(MaskValue color) const {
    return std::ranges::count(entries_, std::optional{color}, &LegendEntry::color) > 0;
  }

  // Two names for 0 and 1, of which the first is the absence of the second: "no_water" and "water".
  [[nodiscard]] bool names_absence_first() const {
    if (entries_.size() != 2 || entries_[0].color || file_.is_data_yaml) return false;
    return entries_[0].value ? entries_[0].value == 0 && entries_[1].value == 1 : says_absence(entries_[0].name);
  }

  // Black and white masks, and a file with one class.
  bool match_two_levels() {
    const auto foreground = foreground_of(masks_);
    const bool has_absence = names_absence_first() && !says_no_class(entries_[1]);
    const auto only = has_absence ? entries_.begin() + 1 : std::ranges::find_if_not(entries_, says_no_class);
    if (!foreground || only == entries_.end() || !std::all_of(only + 1, entries_.end(), says_no_class)) return false;
    const auto names_foreground = [&](const LegendEntry& entry) {
      return entry.color == foreground || (entry.value && std::cmp_equal(*entry.value, *foreground));
    };
    if (std::ranges::any_of(entries_, names_foreground) || (only->value == 0 && !file_.is_data_yaml)) return false;
    if (auto white = doubt_of_white(only->name); masks_.is_inverted() && !has_absence)
      doubt(std::move(white.message), std::move(white.hint));
    const auto first = has_absence ? entries_.begin() : std::ranges::find_if(entries_, says_no_class);
    legend_.classes = {{0, {first != entries_.end() ? first->name : "background", PixelRole::background}},
                       {*foreground, {only->name, PixelRole::object, 1}}};
    legend_.palette = PaletteUse::color;
    legend_.has_colors = is_color(*foreground);
    return true;
  }

  // Masks that show the colours of the file. The indexes of a palette count instead if the file states values.
  bool match_colors() {
    const Values shown = masks_.values(PaletteUse::color);
    const auto has_color = [](const LegendEntry& entry) { return entry.color.has_value(); };
    const auto is_listed_color = [&](MaskValue color) { return color == 0 || color == 255 || lists_color(color); };
    const bool shows_colors = masks_.has_palette()
                                  ? !entries_.front().value && std::ranges::all_of(shown, is_listed_color)
                                  : masks_.is_soft() || std::ranges::any_of(shown, is_color) ||
                                        (masks_.count() > 0 && std::ranges::all_of(shown, is_listed_color));
    if (!shows_colors || std::ranges::none_of(entries_, has_color)) return false;

    legend_.palette = PaletteUse::color;
    legend_.has_colors = true;
    Values shared;  // By two classes, so that a mask which has one fails.
    for (int id = std::ranges::any_of(entries_, says_no_class) || lists_color(0) ? 0 : 1;
         const auto& entry : entries_) {
      const MaskClass one{entry.name, PixelRole::object, entry.value.value_or(id), entry.color};
      ++id;
      if (entry.color && legend_.classes.try_emplace(*entry.color, one).first->second.name != entry.name &&
          *entry.color != 0)
        shared.insert(*entry.color);
    }
    for (const MaskValue color : shared) legend_.classes.erase(color);
    assign_roles(legend_);
    add_unlisted_values(legend_, shown);
    return true;
  }

  // The value of the first class, in a file that states none.
  int first_value(const Values& seen) {
    const auto count = static_cast<MaskValue>(entries_.size());
    const std::string& first = entries_.front().name;
    if (says_background(first)) return 0;
    if (count == 1 || (seen.contains(count) && count != void_value)) return 1;
    const auto present = static_cast<MaskValue>(std::distance(seen.begin(), seen.lower_bound(count)));
    // A 0 that lies around everything may be a background without a name, and the last class may be in no mask.
    const bool fills_the_list = seen.contains(0) && seen.contains(count - 1) && 4 * present >= 3 * count &&
                                (masks_.border_share(0) < 2.0 / 3 || says_absence(first));
    if (seen.size() > 1 && are_visible_levels(seen) && !file_.is_data_yaml) return 0;  // It names none of those.
    if (file_.is_data_yaml || fills_the_list || std::ranges::any_of(entries_, says_no_class)) return 0;
    doubt(
        fmt::format("the file does not say whether \"{}\" has the value 0 or 1 in the masks, and both fit their values",
                    first),
        fmt::format(R"(Give each name a line, and write the first as "0: {0}" or as "1: {0}".)", first));
    return 1;
  }

  void match_values() {
    legend_.palette = file_.is_data_yaml || masks_.has_dark_palette() ? PaletteUse::gray : PaletteUse::index;
    const Values seen = masks_.values(legend_.palette);
    const bool is_mapped = legend_.has_label_mapping = !file_.label_mapping.empty();
    const bool counts_from_0 = entries_.front().value == 0 && entries_.back().value == std::ssize(entries_) - 1;
    const bool is_bare = !entries_.front().value || (file_.is_data_yaml && counts_from_0 && !is_mapped);
    const int shift = is_bare ? first_value(seen) : 0;
    for (int value = -1; const LegendEntry& entry : entries_) {
      value = entry.value.value_or(value + 1);
      legend_.classes[value + shift] = {entry.name, PixelRole::object, value + shift, entry.color};
    }
    assign_roles(legend_);
    if (!is_bare && !is_mapped && counts_from_0 && !says_no_class(entries_.front()) && seen.contains(entries_.size()) &&
        entries_.size() != void_value)
      doubt(fmt::format("the file numbers its classes from 0 to {}, but the masks have the value {}",
                        entries_.size() - 1, entries_.size()),
            "If 0 means unlabelled in the masks, number the classes from 1. Otherwise add the missing last class.");

    const auto by_id = legend_.classes;
    for (const auto& [value, id] : file_.label_mapping)
      if (by_id.contains(id))
        legend_.classes[value] = by_id.at(id);
      else if (id == void_value)
        legend_.classes[value] = {"__ignore__", PixelRole::ignored, void_value};
      else
        legend_.classes.erase(value);
    const bool names_void = legend_.classes.contains(void_value);
    add_unlisted_values(legend_, seen);
    legend_.may_mix_1_and_255 = !names_void && !file_.is_data_yaml && legend_.names().size() == 2 &&
                                may_mix_1_and_255(masks_) && legend_.class_of(0).role == PixelRole::background;
  }

  const MaskSurvey& masks_;
  const LegendFile& file_;
  const std::vector<LegendEntry>& entries_;
  MaskLegend legend_;
};

}  // namespace

MaskLegend decide_legend(const MaskSurvey& masks) {
  MaskLegend legend{.numbers_objects = masks.numbers_objects()};
  if (foreground_of(masks) == 255U) {
    legend.classes[255] = {.id = 255};
    legend.is_complete = true;
    legend.palette = PaletteUse::color;
  } else {
    legend.palette = masks.has_dark_palette() ? PaletteUse::gray : PaletteUse::index;
    const Values seen = masks.values(legend.palette);
    legend.has_colors = std::ranges::any_of(seen, is_color);
    const bool counts_past_void = seen.contains(void_value - 1) || (masks.is_deep() && !seen.contains(void_value));
    if (!counts_past_void && (masks.has_palette() || masks.count() == 0 || !are_visible_levels(seen)))
      legend.classes[void_value] = {.role = PixelRole::ignored, .id = void_value};
    if (legend.has_colors) legend.classes[value_of_color(voc_color(void_value))] = {.role = PixelRole::ignored};
    legend.may_mix_1_and_255 = may_mix_1_and_255(masks);
  }
  set_fill_and_levels(legend, masks);
  return legend;
}

MaskLegend decide_legend(const MaskSurvey& masks, const LegendFile& file) { return LegendMatcher{masks, file}.match(); }

std::optional<Diagnostic> doubt_of_objects(const MaskSurvey& masks, const MaskLegend& legend) {
  if (masks.is_inverted()) return doubt_of_white("NAME");
  if (masks.may_number_objects())
    return Diagnostic{.message = "each mask counts from 1 without a gap, so its values could number objects or classes",
                      .hint =
                          "If each value is one object, add --set /labels/instance_masks=true. If the values are "
                          R"(classes, name them in a classes.txt, with lines such as "1: road".)"};
  // With void at 255, many datasets have no background and count their classes from 0.
  const Values seen = masks.values(legend.palette);
  const bool has_void = seen.contains(void_value) && legend.class_of(void_value).role == PixelRole::ignored;
  const bool has_no_background = has_void && seen.size() > 3 && masks.border_share(0) < 0.5;
  const bool is_one_around_zero = seen == Values{0, 1} && masks.border_share(1) >= 0.9;
  if (masks.count() > 1 && seen.contains(0) && legend.class_of(0).role == PixelRole::background &&
      (has_no_background || is_one_around_zero))
    return Diagnostic{
        .message = "the value 0 does not surround the shapes in the masks, so it could be a class or the background",
        .hint = R"(Name each value in a classes.txt, and start with the line "0: NAME" or "0: background".)"};
  return std::nullopt;
}

bool needs_highest_value(const LegendFile& file) {
  return !file.entries.front().value && file.entries.size() > 1 && std::ranges::none_of(file.entries, says_no_class);
}

}  // namespace augmill
