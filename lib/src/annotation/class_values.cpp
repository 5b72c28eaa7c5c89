#include "annotation/class_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "annotation/raster.hpp"
#include "augmill/error.hpp"

namespace augmill {
namespace {

void renumber(Mask& mask, const MaskColors& values) {
  const int bytes = mask.pixel_bytes() / mask.channels * (mask.channels < 3 ? 1 : 3);  // Not alpha.
  for (std::int64_t pixel = 0; pixel < mask.size.area(); ++pixel) {
    const auto listed = values.find(value_at(mask, pixel));
    if (listed == values.end()) continue;
    std::size_t value = listed->second;
    for (int byte = bytes - 1; byte >= 0; --byte, value >>= 8) mask.samples[pixel * mask.pixel_bytes() + byte] = value;
  }
}

}  // namespace

bool is_binary(const Mask& mask, const Annotations& annotations) {
  if (!annotations.mask_names || annotations.mask_names->size() != 2 || mask.channels >= 3 || !mask.palette.empty())
    return false;
  for (std::int64_t pixel = 0; pixel < mask.size.area(); ++pixel)
    if (value_at(mask, pixel) == 1) return false;
  return true;
}

void check_palette(const Mask& mask, const Annotations& annotations) {
  if (mask.palette.empty() || !annotations.mask_colors) return;
  std::array<bool, 256> is_used{};
  for (const std::uint8_t sample : mask.samples) is_used[sample] = true;
  for (std::size_t value = 0; value < std::min(mask.palette.size(), is_used.size()); ++value) {
    const auto [red, green, blue] = mask.palette[value];
    const auto listed = annotations.mask_colors->find(red << 16 | green << 8 | blue);
    if (!is_used[value] || listed == annotations.mask_colors->end() || listed->second == value) continue;
    if (value == 255 && listed->first == 0) continue;  // Black pads a palette.
    throw InputError{fmt::format(
        R"(its value {} has the colour of "{}", which labelmap.txt gives the value {}; save the masks as RGB if the colours count)",
        value, annotations.mask_names->at(listed->second), listed->second)};
  }
}

Mask class_values(const Annotations& annotations) {
  const MaskLayer& layer = annotations.masks.front();
  Mask mask = *layer.mask;
  if (layer.is_binary) renumber(mask, {{255, 1}});
  if (mask.channels >= 3 && annotations.mask_colors) renumber(mask, *annotations.mask_colors);
  return mask;
}

}  // namespace augmill
