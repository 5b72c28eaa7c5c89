#include "dataset/masks/mask_survey.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <ranges>

#include "annotation/mask_areas.hpp"
#include "annotation/raster.hpp"
#include "augmill/error.hpp"
#include "dataset/masks/mask_file.hpp"
#include "dataset/masks/soft_edges.hpp"
#include "dataset/names.hpp"

namespace augmill {
namespace {

using Values = std::set<MaskValue>;

// The last of several objects borders the background. A class that is part of another, such as a tumour, hardly does.
bool borders_background(const Mask& mask, MaskValue value) {
  std::size_t edges = 0, with_background = 0;
  for (std::int64_t pixel = 1; pixel < mask.size.area(); ++pixel)
    if (const MaskValue left = value_at(mask, pixel - 1), here = value_at(mask, pixel);
        (left == value) != (here == value)) {
      ++edges;
      with_background += left == 0 || here == 0 ? 1 : 0;
    }
  return 3 * with_background >= edges;
}

}  // namespace

bool are_visible_levels(Values values) {
  values.insert(0);
  const auto is_close = [](MaskValue low, MaskValue high) { return !is_color(high) && high - low < visible_step; };
  return std::ranges::any_of(values, is_color) ||
         (*values.rbegin() <= 255 && std::ranges::adjacent_find(values, is_close) == values.end());
}

void MaskSurvey::add(const Mask& mask, bool is_lossy) {
  const Values stored = values_in(mask);
  const bool is_blank = stored.size() == 1 && resolve_value(mask, *stored.begin(), PaletteUse::color) == 0;
  const bool is_noisy = !is_blank && (is_lossy || (stored.size() > 2 && looks_anti_aliased(mask)));
  add_border(mask, is_noisy);
  if (is_noisy) {
    add_flat_levels(mask.palette.empty() ? mask : expand_palette(mask), levels_);
    ++soft_;
    return;
  }
  bool is_black_and_white = true;
  for (const MaskValue value : stored) {
    const MaskValue shown = resolve_value(mask, value, PaletteUse::color);
    indexes_.insert(value);
    grays_.insert(resolve_value(mask, value, PaletteUse::gray));
    colors_.insert(shown);
    is_black_and_white &= shown == 0 || shown == 255;
    has_palette_ |= !mask.palette.empty() && shown != value;
    has_dark_palette_ |= shown != value && shown > 0 && shown < visible_step && resolves_values(mask, PaletteUse::gray);
  }
  is_deep_ |= mask.depth == 16;
  if (is_blank) return;
  ++exact_;
  black_and_white_ += is_black_and_white ? 1 : 0;
  has_void_beside_class_ |= stored.contains(void_value) && stored.contains(1);
  most_values_ = std::max(most_values_, stored.size());
  if (look_like_instances_ && stored.size() > 2) look_like_instances_ = looks_like_instances(mask);
  if (resolves_values(mask, PaletteUse::gray)) {
    const Mask gray = expand_palette(mask);
    add_numbering(gray, values_in(gray));
  } else {
    add_numbering(mask, stored);
  }
}

void MaskSurvey::add_border(const Mask& mask, bool is_noisy) {
  const auto [width, height] = mask.size;
  const PaletteUse use = mask.depth == 1 ? PaletteUse::color : PaletteUse::gray;
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; x += y == 0 || y == height - 1 ? 1 : std::max(1, width - 1)) {
      MaskValue value = value_at(mask, static_cast<std::size_t>(y) * width + x);
      const auto channel = [&](int shift) { return static_cast<std::uint8_t>(value >> shift); };
      value =
          mask.channels >= 3 ? value_of_color({channel(16), channel(8), channel(0)}) : resolve_value(mask, value, use);
      const auto [darkest, brightest] = std::ranges::minmax(color_of_value(value));
      if (is_noisy && brightest < visible_step) value = 0;
      if (is_noisy && darkest > 255 - visible_step) value = 255;
      ++border_[value];
    }
}

void MaskSurvey::add_numbering(const Mask& mask, std::set<MaskValue> numbers) {
  numbers.erase(0);
  if (numbers.empty() || *numbers.rbegin() != numbers.size()) {
    ++with_gaps_;
    return;
  }
  object_counts_.insert(numbers.size());
  if (numbers.size() == 1) return;
  ++with_several_;
  with_separate_ += looks_like_instances(mask) && borders_background(mask, numbers.size()) ? 1 : 0;
}

// An object may have been deleted, and in a crowd many are cut into several areas.
bool MaskSurvey::may_number_objects() const {
  return !is_soft() && object_counts_.size() > 1 && 16 * with_gaps_ <= exact_ && 4 * with_separate_ >= with_several_;
}

double MaskSurvey::border_share(MaskValue value) const {
  std::size_t all = 0;
  for (const std::size_t pixels : std::views::values(border_)) all += pixels;
  return border_.contains(value) ? static_cast<double>(border_.at(value)) / static_cast<double>(all) : 0;
}

// Among class ids, 255 is void, and may well surround them.
bool MaskSurvey::is_inverted() const {
  const Values shown = values(PaletteUse::color);
  return border_share(255) >= 0.9 && shown.size() > 1 && are_visible_levels(shown);
}

std::set<MaskValue> MaskSurvey::values(PaletteUse use) const {
  if (!is_soft()) return use == PaletteUse::index ? indexes_ : use == PaletteUse::gray ? grays_ : colors_;
  Values levels{levels_.begin(), levels_.end()};
  if (levels.empty() || levels == Values{0}) levels = {0, 255};  // Thin lines have no flat area.
  return levels;
}

// A few classes, such as the two lungs, are also one area each. So it takes more values than such masks have.
bool MaskSurvey::numbers_objects() const {
  return !is_soft() && look_like_instances_ && most_values_ > (is_deep_ ? 5U : 24U) &&
         *indexes_.rbegin() <= 2 * most_values_;
}

MaskSurvey survey_masks(std::span<const File> masks, std::size_t count) {
  constexpr std::size_t usual_pixels = 1 << 19, most_blanks_for_each = 4;
  // Steps of the golden ratio spread evenly however early they stop.
  auto step = static_cast<std::size_t>(0.618 * static_cast<double>(masks.size())) + 1;
  while (std::gcd(step, masks.size()) != 1 && !masks.empty()) ++step;
  MaskSurvey survey;
  std::size_t pixels = 0;
  for (std::size_t read = 0; read < masks.size() && survey.count() < count; ++read) {
    if (survey.count() > 0 && (read >= most_blanks_for_each * count || (read >= 4 && pixels >= usual_pixels * count)))
      break;
    try {
      const auto [mask, is_lossy] = read_stored_mask(masks[read * step % masks.size()]);
      pixels += mask.size.area();
      survey.add(mask, is_lossy);
    } catch (const InputError&) {
      continue;  // It fails by name with its image.
    }
  }
  return survey;
}

}  // namespace augmill
