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

// Returns whether it used the fill.
template <class Count>
bool gather(const std::uint8_t* from, const std::uint8_t* fill, const PixelRow& row, int width, Count bytes,
            std::uint8_t* to) {
  const auto fill_columns = [&](int count) {
    if (bytes == 1)
      to = std::fill_n(to, count, *fill);
    else
      for (; count > 0; --count) to = std::copy_n(fill, int{bytes}, to);
  };
  fill_columns(row.first);
  std::int32_t signs = 0;
#pragma GCC unroll 4
  for (const std::int32_t source : row.sources) {
    std::memcpy(to, source == PixelMap::fill ? fill : from + std::ptrdiff_t{source} * bytes, bytes);
    to += bytes;
    signs |= source;
  }
  fill_columns(width - row.first - static_cast<int>(row.sources.size()));
  return signs < 0 || std::ssize(row.sources) < width;
}

}  // namespace

Mask mapped(const Mask& mask, const TransformChain& chain, int fill) {
  Mask result{chain.to, mask.channels, mask.depth, mask.palette, mask.palette_alpha, mask.transparent};
  const int bytes = mask.pixel_bytes(), width = chain.to.width;
  result.samples.resize(chain.to.area() * bytes);
  const Bytes pixel = fill_pixel(mask, fill);
  bool filled = false;
  trace_rows(chain, Borders::as_the_image, [&](const PixelRow& row) {
    std::uint8_t* const to = &result.samples[static_cast<std::size_t>(row.y) * width * bytes];
    filled |= bytes == 1 ? gather(mask.samples.data(), pixel.data(), row, width, std::integral_constant<int, 1>{}, to)
                         : gather(mask.samples.data(), pixel.data(), row, width, bytes, to);
  });
  if (filled) make_room_for(fill, result);
  return result;
}

void set_value(Mask& mask, std::size_t pixel, int value) {
  if (value > (mask.palette.empty() ? 0xffff : 0xff))
    throw InputError{fmt::format("has no room for the value {}", value)};
  if (value > 0xff && mask.depth < 16) {
    Bytes wide(2 * mask.samples.size());
    for (std::size_t at = 0; at < mask.samples.size(); ++at) wide[2 * at + 1] = mask.samples[at];
    mask.samples = std::move(wide);
    mask.depth = 16;
  }
  make_room_for(value, mask);
  if (mask.depth == 16) mask.samples[2 * pixel] = static_cast<std::uint8_t>(value >> 8);
  mask.samples[(pixel + 1) * mask.pixel_bytes() - 1] = static_cast<std::uint8_t>(value);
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
