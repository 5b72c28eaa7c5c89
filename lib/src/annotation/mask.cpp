#include "annotation/mask.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <cstring>

#include "augmill/error.hpp"

namespace augmill {
namespace {

void make_room_for(int fill, Mask& mask) {
  if (fill >= 1 << std::max(8, mask.depth))
    throw InputError{fmt::format("its samples have {} bits, too few for a mask_fill of {}", mask.depth, fill)};
  if (fill >= 1 << mask.depth) mask.depth = 8;
  while (!mask.palette.empty() && std::ssize(mask.palette) <= fill)
    mask.palette.push_back(voc_color(static_cast<int>(mask.palette.size())));
}

// Every colour channel holds the fill, and alpha is opaque.
Bytes fill_pixel(const Mask& mask, int fill) {
  Bytes pixel;
  for (int channel = 0; channel < mask.channels; ++channel) {
    const int sample = mask.channels % 2 == 0 && channel == mask.channels - 1 ? 0xffff : fill;
    if (mask.depth == 16) pixel.push_back(static_cast<std::uint8_t>(sample >> 8));
    pixel.push_back(static_cast<std::uint8_t>(sample));
  }
  return pixel;
}

template <class Width>
void gather(const std::uint8_t* from, const std::uint8_t* fill, const PixelMap& map, Width width, std::uint8_t* to) {
  for (const std::int32_t source : map.sources) {
    std::memcpy(to, source == PixelMap::fill ? fill : from + std::ptrdiff_t{source} * width, width);
    to += width;
  }
}

}  // namespace

Mask mapped(const Mask& mask, const PixelMap& map, int fill) {
  Mask result{map.size, mask.channels, mask.depth, mask.palette, mask.palette_alpha, mask.transparent};
  if (std::ranges::find(map.sources, PixelMap::fill) != map.sources.end()) make_room_for(fill, result);
  result.samples.resize(map.sources.size() * mask.pixel_bytes());
  const Bytes pixel = fill_pixel(result, fill);
  if (mask.pixel_bytes() == 1)
    gather(mask.samples.data(), pixel.data(), map, std::integral_constant<int, 1>{}, result.samples.data());
  else
    gather(mask.samples.data(), pixel.data(), map, mask.pixel_bytes(), result.samples.data());
  return result;
}

// A thin object can also lie between its neighbours' values, but not with many values, at a large share of the edges.
bool looks_anti_aliased(const Mask& mask) {
  if (!mask.palette.empty() || mask.depth != 8) return false;
  std::bitset<256> values;
  std::size_t edges = 0, blends = 0;
  const auto step = static_cast<std::size_t>(mask.channels);
  for (std::size_t at = step; at + step < mask.samples.size(); ++at) {
    const int left = mask.samples[at - step], here = mask.samples[at];
    if (here == left) continue;
    ++edges;
    if ((here - left) * (mask.samples[at + step] - here) <= 0) continue;
    ++blends;
    values.set(here);
  }
  return values.count() >= 6 && blends * 5 >= edges;
}

// The bits of the index are dealt to red, green and blue in turn, from the top bit of each down.
Color voc_color(int index) {
  Color color{};
  for (int bit = 0; bit < 24; ++bit) color[bit % 3] |= (index >> bit & 1) << (7 - bit / 3);
  return color;
}

}  // namespace augmill
