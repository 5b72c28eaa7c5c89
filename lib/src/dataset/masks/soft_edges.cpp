#include "dataset/masks/soft_edges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "annotation/raster.hpp"
#include "annotation/rle_mask.hpp"
#include "augmill/error.hpp"

namespace augmill {
namespace {

// How far JPEG moves a flat area from its level, at most. It stores colour more coarsely than brightness.
constexpr int gray_noise = 24, color_noise = 48;

// Outside the mask, the nearest pixel.
Color color_at(const Mask& mask, int x, int y) {
  const std::size_t pixel = static_cast<std::size_t>(std::clamp(y, 0, mask.size.height - 1)) * mask.size.width +
                            std::clamp(x, 0, mask.size.width - 1);
  const std::uint8_t* const samples = &mask.samples[pixel * mask.channels];
  return mask.channels < 3 ? Color{samples[0], samples[0], samples[0]} : Color{samples[0], samples[1], samples[2]};
}

int largest_difference(Color one, Color other) {
  return std::max({std::abs(one[0] - other[0]), std::abs(one[1] - other[1]), std::abs(one[2] - other[2])});
}

int squared_distance(Color one, Color other) {
  int sum = 0;
  for (int channel = 0; channel < 3; ++channel)
    sum += (one[channel] - other[channel]) * (one[channel] - other[channel]);
  return sum;
}

// How far a colour is from the blends of two others, squared.
double distance_from_blends(Color color, Color one, Color other) {
  const double length = squared_distance(one, other), from_one = squared_distance(color, one);
  const double along = std::clamp((from_one + length - squared_distance(color, other)) / 2, 0.0, length);
  if (along == 0) return from_one;
  return along == length ? squared_distance(color, other) : from_one - along * along / length;
}

bool is_flat(const Mask& mask, int x, int y) {
  constexpr int most_difference = 8;
  const Color here = color_at(mask, x, y);
  for (const int step : {-2, -1, 1, 2})
    if (largest_difference(here, color_at(mask, x + step, y)) > most_difference ||
        largest_difference(here, color_at(mask, x, y + step)) > most_difference)
      return false;
  return true;
}

InputError unroundable(std::string why) {
  return InputError{Diagnostic{
      .message = "the mask has JPEG noise or soft edges, and " + std::move(why),
      .hint = "Save the masks as PNG without anti-aliasing, or list the colour of each class in a labelmap.txt."}};
}

// Finds the level of each pixel, as an index into the levels.
class LevelFinder {
 public:
  LevelFinder(const Mask& mask, std::span<const MaskValue> levels)
      : mask_(mask), noise_(std::ranges::any_of(levels, is_color) ? color_noise : gray_noise) {
    for (const MaskValue level : levels) colors_.push_back(color_of_value(level));
    nearest_.reserve(mask.size.area());
    find_nearest();
  }

  [[nodiscard]] std::vector<std::uint16_t> find_levels() const {
    std::vector<std::uint16_t> levels = nearest_;
    if (colors_.size() <= 2) return levels;
    for (int y = 0; y < mask_.size.height; ++y)
      for (int x = 0; x < mask_.size.width; ++x)
        if (const std::size_t at = index_of(x, y); !is_inside_[at])
          levels[at] = static_cast<std::uint16_t>(level_on_edge(x, y, nearest_[at]));
    remove_specks(levels);
    return levels;
  }

 private:
  [[nodiscard]] std::size_t index_of(int x, int y) const { return static_cast<std::size_t>(y) * mask_.size.width + x; }

  void find_nearest() {
    constexpr int least_area = 16;
    int stray_pixels = 0, difference = -1;
    std::uint16_t level = 0;
    Color last{};
    for (int y = 0; y < mask_.size.height; ++y)
      for (int x = 0; x < mask_.size.width; ++x) {
        if (const Color here = color_at(mask_, x, y); std::exchange(last, here) != here || difference < 0) {
          const auto found =
              std::ranges::min_element(colors_, {}, [&](Color one) { return squared_distance(one, here); });
          level = static_cast<std::uint16_t>(found - colors_.begin());
          difference = largest_difference(here, *found);
        }
        nearest_.push_back(level);
        if (colors_.size() > 2) is_inside_.push_back(difference <= noise_ && is_flat(mask_, x, y));
        if (difference > noise_ && is_flat(mask_, x, y) && ++stray_pixels == least_area)
          throw unroundable(fmt::format("an area of the colour {}, which is not close to the colour of any class",
                                        color_name(value_of_color(last))));
      }
  }

  // The levels of the flat areas near a pixel.
  [[nodiscard]] std::set<std::size_t> levels_around(int x, int y) const {
    constexpr int reach = 6;
    std::set<std::size_t> around;
    for (int row = std::max(0, y - reach); row <= std::min(mask_.size.height - 1, y + reach); ++row)
      for (int column = std::max(0, x - reach); column <= std::min(mask_.size.width - 1, x + reach); ++column)
        if (is_inside_[index_of(column, row)]) around.insert(nearest_[index_of(column, row)]);
    return around;
  }

  // Noise leaves specks along edges, and each takes the level that surrounds it. A dot within one flat area stays.
  void remove_specks(std::vector<std::uint16_t>& levels) const {
    constexpr int largest_speck = 8;
    Mask areas{.size = mask_.size, .channels = 1};
    areas.samples.resize(levels.size());
    for (std::size_t at = 0; at < levels.size(); ++at) set_value(areas, at, levels[at] + 1);
    for_each_component(areas, [&](std::uint64_t value, const RleMask& speck) {
      const Rect rect = pixel_bounds(speck);
      if (area(speck) > largest_speck || is_dot(rect)) return;
      std::map<std::uint16_t, int> counts;
      for (int y = std::max(0, rect.y - 1); y <= std::min(mask_.size.height - 1, rect.bottom()); ++y)
        for (int x = std::max(0, rect.x - 1); x <= std::min(mask_.size.width - 1, rect.right()); ++x)
          if (levels[index_of(x, y)] + 1U != value) ++counts[levels[index_of(x, y)]];
      if (counts.empty()) return;
      const std::uint16_t level = std::ranges::max_element(counts, {}, &decltype(counts)::value_type::second)->first;
      for_each_stretch(speck, [&](Rect stretch) {
        for (int y = stretch.y; y < stretch.bottom(); ++y) levels[index_of(stretch.x, y)] = level;
      });
    });
  }

  // Whether one flat area lies on all four sides.
  [[nodiscard]] bool is_dot(Rect rect) const {
    constexpr int gap = 4;
    const auto level_at = [&](int x, int y) {
      return nearest_[index_of(std::clamp(x, 0, mask_.size.width - 1), std::clamp(y, 0, mask_.size.height - 1))];
    };
    const std::set<std::size_t> around = levels_around(rect.x, rect.y);
    const auto is_around = [&](int x, int y) { return around.contains(level_at(x, y)); };
    return around.size() == 1 && is_around(rect.x - gap, rect.y) && is_around(rect.right() + gap, rect.y) &&
           is_around(rect.x, rect.y - gap) && is_around(rect.x, rect.bottom() + gap);
  }

  // A blend of two colours may be nearest to a third, so it goes to the nearer of the two areas around that explain it
  // best. The exception is a thin object, which is unlike the one area that it lies in.
  [[nodiscard]] std::size_t level_on_edge(int x, int y, std::size_t own) const {
    const std::set<std::size_t> around = levels_around(x, y);
    if (around.empty()) return own;
    const Color here = color_at(mask_, x, y);
    std::size_t best = *around.begin();
    double least = squared_distance(here, colors_[best]);
    for (const std::size_t one : around)
      for (const std::size_t other : around)
        if (const double distance = distance_from_blends(here, colors_[one], colors_[other]);
            distance < least && squared_distance(here, colors_[one]) <= squared_distance(here, colors_[other])) {
          least = distance;
          best = one;
        }
    const bool is_thin_object =
        here == colors_[own] || (around.size() == 1 && largest_difference(here, colors_[best]) > 2 * color_noise &&
                                 largest_difference(here, colors_[own]) <= color_noise);
    return is_thin_object ? own : best;
  }

  const Mask& mask_;
  int noise_;
  std::vector<Color> colors_;
  std::vector<std::uint16_t> nearest_;
  std::vector<bool> is_inside_;  // Of a flat area that is near its level. Only if there are more than two levels.
};

}  // namespace

// A thin object can also lie between its neighbours' values, but not with many values, at a large share of the edges.
bool looks_anti_aliased(const Mask& mask) {
  if (!mask.palette.empty()) return resolves_values(mask, PaletteUse::gray) && looks_anti_aliased(expand_palette(mask));
  if (mask.depth != 8) return false;
  std::bitset<256> values, all;
  std::size_t edges = 0, blends = 0, gray_runs = 0, specks = 0, ripples = 0;
  const auto step = static_cast<std::size_t>(mask.channels);
  for (std::size_t at = step; at + step < mask.samples.size(); ++at) {
    const int left = mask.samples[at - step], here = mask.samples[at];
    if (here == left) continue;
    ++edges;
    all.set(here);
    ripples += std::abs(here - left) <= 3 && mask.samples[at + step] != here ? 1 : 0;
    if (here != 0 && here != 255) {
      ++gray_runs;
      specks += mask.samples[at + step] != here ? 1 : 0;
    }
    if ((here - left) * (mask.samples[at + step] - here) <= 0) continue;
    ++blends;
    values.set(here);
  }
  const std::size_t least_values = mask.channels == 1 && (values >> visible_step).count() == values.count() ? 3 : 6;
  // Faint noise has few blends. It shows as specks just below white, in a mask that has no middle grays.
  const std::size_t bright = (all >> (255 - gray_noise)).count();
  const bool has_faint_noise = bright > 1 && bright == (all >> gray_noise).count() && specks * 2 >= gray_runs;
  // Among middle grays, it shows as single pixels that are just off a level, on both sides of it.
  const bool has_ripples =
      ripples * 3 >= edges && ((all & all >> 1 & all >> 2 & all >> 3 & all >> 4) >> visible_step).any();
  return (has_faint_noise || has_ripples || (values.count() >= least_values && blends * 5 >= edges)) &&
         edges * 2 <= mask.samples.size();
}

void add_flat_levels(const Mask& mask, std::vector<MaskValue>& levels) {
  constexpr int least_count = 4, most_samples = 128;
  std::map<Color, int> counts;
  for (int y = 0; y < mask.size.height; y += mask.size.height / most_samples + 1)
    for (int x = 0; x < mask.size.width; x += mask.size.width / most_samples + 1)
      if (is_flat(mask, x, y)) ++counts[color_at(mask, x, y)];
  std::vector<std::pair<int, Color>> by_count;
  for (const auto& [color, count] : counts)
    if (count >= least_count) by_count.emplace_back(count, color);
  std::ranges::sort(by_count, std::greater{});
  for (const auto& entry : by_count) {
    Color color = entry.second;
    for (const MaskValue pure : {MaskValue{0}, void_value})
      if (largest_difference(color, color_of_value(pure)) <= gray_noise) color = color_of_value(pure);
    const auto is_near = [&](MaskValue level) {
      return largest_difference(color, color_of_value(level)) <= color_noise;
    };
    if (std::ranges::none_of(levels, is_near)) levels.push_back(value_of_color(color));
  }
}

Mask round_to_levels(const Mask& mask, std::span<const MaskValue> levels) {
  const std::uint8_t highest = mask.samples.empty() ? 0 : std::ranges::max(mask.samples);
  if (highest == 0) return mask;
  if (highest < visible_step) throw unroundable("its values are too close together to be separated from that noise");
  if (levels.empty()) throw unroundable("the masks have more than two levels, or levels that are too close together");
  Mask rounded{.size = mask.size, .channels = mask.channels >= 3 || std::ranges::any_of(levels, is_color) ? 3 : 1};
  rounded.samples.resize(mask.size.area() * rounded.channels);
  std::vector<Color> colors;
  std::ranges::transform(levels, std::back_inserter(colors), color_of_value);
  auto next = rounded.samples.begin();
  for (const std::uint16_t level : LevelFinder{mask, levels}.find_levels())
    next = std::copy_n(colors[level].begin(), rounded.channels, next);
  return rounded;
}

}  // namespace augmill
