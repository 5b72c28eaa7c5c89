#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "dataset/layout/layouts.hpp"
#include "storage/file_table.hpp"

// Proposes layouts for files that no known layout explains. It looks at names alone, and decides nothing.

namespace augmill {

// Each inference takes a pass over the images, and finds the layouts of a few dozen folders.
inline constexpr int most_inferences = 16;

// Two files whose names share an id, as "img/a_rgb.jpg" and "gt/mask_a.png" share "a".
struct NameMatch {
  File image, file;
  std::string_view image_id, file_id;  // Views of the two stems. Empty if the id is the folder that holds both files.
  bool suffix_varies = false;          // What follows the id differs from name to name, as in "7_1_0.85".

  [[nodiscard]] NameMatch reversed() const { return {file, image, file_id, image_id, suffix_varies}; }

  // The layout that keeps the folders and affixes in which the two names differ, and frees the rest.
  [[nodiscard]] Layout layout() const;
};

// An example of each way in which `files` may pair with `images`, the most frequent first. It takes one pass over
// the images, for a few dozen files from all over the list. Both lists are sorted by name.
std::vector<NameMatch> find_name_matches(std::span<const File> images, std::span<const File> files);

// Pairs by the example's layout, or by ids alone where that pairs more: one folder of labels for many of images.
Pairing pair_like(const NameMatch& example, std::span<const File> images, std::span<const File> files);

// Each id that a stem may hold: the stem itself, and what is left without a few words at either end.
std::vector<std::string_view> ids_in(std::string_view stem);

// Up to `count` positions that are spread evenly below `size`.
std::vector<std::size_t> spread_positions(std::size_t size, std::size_t count);

}  // namespace augmill
