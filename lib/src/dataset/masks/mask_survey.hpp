#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "annotation/mask_legend.hpp"
#include "storage/file_table.hpp"

namespace augmill {

// What some masks of a dataset hold.
class MaskSurvey {
 public:
  // `is_lossy` says that it was stored as JPEG or the like.
  void add(const Mask& mask, bool is_lossy);

  // The values that count under each use of a palette. If most masks are soft, these are the levels of those.
  [[nodiscard]] std::set<MaskValue> values(PaletteUse use) const;

  [[nodiscard]] bool is_soft() const { return soft_ > 0 && soft_ >= exact_; }
  [[nodiscard]] std::size_t count() const { return soft_ + exact_; }  // Of the masks that are not blank.

  [[nodiscard]] bool has_palette() const { return has_palette_ && !is_soft(); }
  // A PNG optimiser stores small gray values as a palette. Nobody would choose such grays as colours.
  [[nodiscard]] bool has_dark_palette() const { return has_dark_palette_; }
  [[nodiscard]] bool is_mostly_black_and_white() const { return 2 * black_and_white_ > count(); }
  [[nodiscard]] bool is_deep() const { return is_deep_; }
  [[nodiscard]] bool has_void_beside_class() const { return has_void_beside_class_; }
  [[nodiscard]] bool numbers_objects() const;

  // Whether each mask counts from 1 without a gap, some further than others, as masks of a few objects do.
  [[nodiscard]] bool may_number_objects() const;

  // How much of the masks' borders has this value, from 0 to 1. A background has most of them.
  [[nodiscard]] double border_share(MaskValue value) const;

  // Whether white lies around the shapes, as black usually does.
  [[nodiscard]] bool is_inverted() const;

 private:
  void add_border(const Mask& mask, bool is_noisy);
  void add_numbering(const Mask& mask, std::set<MaskValue> numbers);

  std::map<MaskValue, std::size_t> border_;
  std::set<std::size_t> object_counts_;
  std::size_t with_gaps_ = 0, with_several_ = 0, with_separate_ = 0;
  std::set<MaskValue> indexes_, grays_, colors_;
  std::vector<MaskValue> levels_;
  std::size_t soft_ = 0, exact_ = 0, black_and_white_ = 0, most_values_ = 0;
  bool has_palette_ = false, has_dark_palette_ = false, is_deep_ = false, has_void_beside_class_ = false,
       look_like_instances_ = true;
};

// Reads about `count` masks that are not blank, from all over the list; fewer if they are large. The choice depends
// on the list alone, so every shard makes the same.
MaskSurvey survey_masks(std::span<const File> masks, std::size_t count);

// Whether these are colours or gray levels that were chosen for the eye, and not class ids.
bool are_visible_levels(std::set<MaskValue> values);

}  // namespace augmill
