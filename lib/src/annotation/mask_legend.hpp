#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/mask.hpp"
#include "augmill/diagnostic.hpp"

namespace augmill {

enum class PixelRole : std::uint8_t { object, background, ignored };

// What one value of a mask stands for.
struct MaskClass {
  std::string name;  // Empty if the dataset gives none.
  PixelRole role = PixelRole::object;
  int id = 0;                      // Its value in a mask of class ids. Classes of one name have one id.
  std::optional<MaskValue> color;  // The colour that the legend's file gives it.
};

// What the values of a dataset's masks mean. dataset/masks/legend_rule.hpp decides it once for all the masks.
struct MaskLegend {
  std::map<MaskValue, MaskClass> classes{{0, {.role = PixelRole::background}}};
  bool is_complete = false;  // Any other value is an error. Otherwise it is a class, and its number is its name.
  PaletteUse palette = PaletteUse::index;
  MaskValue fill = 0;              // For borders, unless the recipe has a mask_fill.
  bool has_colors = false;         // The masks are in colour, so gray is a colour too.
  bool numbers_objects = false;    // Each value is one object, and no class.
  bool may_mix_1_and_255 = false;  // A mask with 255 and no other class may mean the one class, and not void.

  std::vector<MaskValue> levels;  // What JPEG noise and soft edges are rounded to. Empty if they cannot be.
  bool is_soft = false;           // Most masks have such noise or edges, so all are rounded.

  std::string file;                 // The file that names the classes, if there is one.
  bool is_from_data_yaml = false;   // OUTPUT's data.yaml then names them too.
  bool has_label_mapping = false;   // The ids are those of the data.yaml's label_mapping.
  std::optional<Diagnostic> doubt;  // Why the names cannot be trusted. Work that uses them is refused.

  [[nodiscard]] bool has_names() const { return !file.empty(); }

  // Also of a value that is not listed.
  [[nodiscard]] MaskClass class_of(MaskValue value) const;

  // The lowest value that has this name.
  [[nodiscard]] std::optional<MaskValue> value_named(std::string_view name) const;

  // The classes that have a name, once each, by their ids. Void counts only if its id lies among the others.
  [[nodiscard]] std::map<int, std::string> names() const;
};

// For class ids from 0 that a caller gives along with a mask.
MaskLegend legend_of_names(const std::vector<std::string>& names);

// Throws InputError for a value that the legend does not explain.
void check_values(const Mask& mask, const MaskLegend& legend);

// The objects of a mask: each pixel holds 0, or its place in `classes` from 1.
struct ClassMask {
  Mask places;
  std::vector<MaskClass> classes;
  bool has_void = false;
};
ClassMask classify_pixels(const Mask& mask, const MaskLegend& legend);

// The legend of masks that are rewritten, and the new value for each old one. No values are listed if all stay.
struct Renumbered {
  MaskLegend legend;
  std::map<MaskValue, int> values;
};

// Each value becomes the id of its class.
Renumbered with_class_ids(const MaskLegend& legend);

// `new_name` returns nothing for a class that is dropped. If classes are dropped or merged, the ids are closed up.
Renumbered with_new_names(const MaskLegend& legend,
                          const std::function<std::optional<std::string>(const std::string&)>& new_name);

}  // namespace augmill
