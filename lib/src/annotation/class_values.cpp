#include "annotation/class_values.hpp"

#include <array>

#include "annotation/raster.hpp"

namespace augmill {
namespace {

void store(Mask& mask, std::size_t pixel, std::uint64_t value) {
  const int bytes = mask.pixel_bytes() / mask.channels * (mask.channels < 3 ? 1 : 3);  // Not alpha.
  for (int byte = bytes - 1; byte >= 0; --byte, value >>= 8) mask.samples[pixel * mask.pixel_bytes() + byte] = value;
}

void number_colors(Mask& mask, const MaskColors& colors) {
  for (std::int64_t pixel = 0; pixel < mask.size.area(); ++pixel)
    if (const auto listed = colors.find(value_at(mask, pixel)); listed != colors.end())
      store(mask, pixel, listed->second);
}

void number_palette(Mask& mask, const MaskColors& colors) {
  std::array<std::uint8_t, 256> values{};
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = index;
    if (index >= mask.palette.size()) continue;
    const auto [red, green, blue] = mask.palette[index];
    const auto listed = colors.find(red << 16 | green << 8 | blue);
    // Black also pads a palette, so it says nothing of an index that marks what to ignore.
    if (listed != colors.end() && listed->second < values.size() && (index != 255 || listed->first != 0))
      values[index] = listed->second;
  }
  for (std::uint8_t& sample : mask.samples) sample = values[sample];
}

// Beside 1, 255 marks what is to be ignored.
void number_foreground(Mask& mask) {
  for (std::int64_t pixel = 0; pixel < mask.size.area(); ++pixel)
    if (value_at(mask, pixel) == 1) return;
  for (std::int64_t pixel = 0; pixel < mask.size.area(); ++pixel)
    if (value_at(mask, pixel) == 255) store(mask, pixel, 1);
}

}  // namespace

Mask with_class_values(Mask mask, std::size_t named, const MaskColors& colors) {
  if (mask.channels >= 3)
    number_colors(mask, colors);
  else if (!mask.palette.empty())
    number_palette(mask, colors);
  else if (named == 2)
    number_foreground(mask);
  return mask;
}

}  // namespace augmill
