#include "annotation/mask.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "annotation/raster.hpp"
#include "augmill/error.hpp"

namespace augmill {
namespace {

void make_room_for(int fill, Mask& mask) {
  if (fill >= 1 << std::max(8, mask.depth))
    throw InputError{Diagnostic{
        .message = fmt::format("the mask has {} bits per pixel, too few for a mask_fill of {}", mask.depth, fill),
        .hint = "Set labels.mask_fill to 255 or less."}};
  if (fill >= 1 << mask.depth) mask.depth = 8;
  while (!mask.palette.empty() && std::ssize(mask.palette) <= fill)
    mask.palette.push_back(voc_color(static_cast<int>(mask.palette.size())));
}

// Sets a colour above every sample.
constexpr MaskValue color_mark = MaskValue{1} << 48;

// Every colour channel holds a gray value, and alpha is opaque.
Bytes pixel_of(const Mask& mask, MaskValue value) {
  Bytes pixel;
  for (int channel = 0; channel < mask.channels; ++channel) {
    const bool is_alpha = mask.channels % 2 == 0 && channel == mask.channels - 1;
    const MaskValue sample = is_alpha ? 0xffff : is_color(value) ? color_of_value(value)[channel] : value;
    if (mask.depth == 16) pixel.push_back(static_cast<std::uint8_t>(sample >> 8));
    pixel.push_back(static_cast<std::uint8_t>(sample));
  }
  return pixel;
}

MaskValue value_of_pixel(const Mask& mask, std::size_t pixel) {
  const std::uint64_t stored = value_at(mask, pixel), sample = stored & (mask.depth == 16 ? 0xffff : 0xff);
  const bool is_gray = mask.channels < 3 || stored == sample * (mask.depth == 16 ? 0x100010001 : 0x10101);
  return is_gray ? sample : stored | color_mark;
}

// Calls `visit` with the value, the first pixel and the end of each run of equal pixels, until it returns false.
template <class Visit>
void for_each_run(const Mask& mask, const Visit& visit) {
  constexpr std::ptrdiff_t block = 32;
  const std::ptrdiff_t bytes = mask.pixel_bytes(), size = std::ssize(mask.samples);
  const std::uint8_t* const samples = mask.samples.data();
  for (std::ptrdiff_t start = 0, end = 0; start < size; start = end) {
    end = start + bytes;
    while (end + block <= size && std::memcmp(samples + end, samples + end - bytes, block) == 0) end += block;
    while (end < size && samples[end] == samples[end - bytes]) ++end;
    end -= end % bytes;
    if (!visit(value_of_pixel(mask, start / bytes), start / bytes, end / bytes)) return;
  }
}

bool has_gray_palette(const Mask& mask) {
  return !mask.palette.empty() && std::ranges::none_of(mask.palette, is_color, value_of_color);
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

MaskValue value_of_color(Color color) {
  const auto [red, green, blue] = color;
  return red == green && green == blue ? red : color_mark | MaskValue{red} << 16 | MaskValue{green} << 8 | blue;
}

Color color_of_value(MaskValue value) {
  const auto channel = [&](int shift) { return static_cast<std::uint8_t>(is_color(value) ? value >> shift : value); };
  return {channel(16), channel(8), channel(0)};
}

std::string color_name(MaskValue value) {
  return fmt::format("#{:06x}", is_color(value) ? value & ~color_mark : value * 0x10101);
}

bool resolves_values(const Mask& mask, PaletteUse use) {
  return use == PaletteUse::color ? !mask.palette.empty() || mask.depth == 1
                                  : use == PaletteUse::gray && has_gray_palette(mask);
}

MaskValue resolve_value(const Mask& mask, MaskValue stored, PaletteUse use) {
  if (!resolves_values(mask, use)) return stored;
  if (mask.palette.empty()) return stored == 0 ? 0 : 255;
  return stored < mask.palette.size() ? value_of_color(mask.palette[stored]) : 0;
}

Mask expand_palette(const Mask& mask, bool as_rgb) {
  std::map<MaskValue, MaskValue> shown;
  for (const MaskValue index : values_in(mask)) shown[index] = resolve_value(mask, index, PaletteUse::color);
  as_rgb |= std::ranges::any_of(shown, [](const auto& entry) { return is_color(entry.second); });
  Mask expanded{.size = mask.size, .channels = as_rgb ? 3 : 1};
  expanded.samples.resize(mask.size.area() * expanded.channels);
  for_each_run(mask, [&](MaskValue index, std::ptrdiff_t first, std::ptrdiff_t end) {
    const Color color = color_of_value(shown[index]);
    for (; first < end; ++first)
      std::copy_n(color.begin(), expanded.channels, expanded.samples.begin() + first * expanded.channels);
    return true;
  });
  return expanded;
}

std::set<MaskValue> values_in(const Mask& mask) {
  std::set<MaskValue> values;
  for_each_run(mask, [&](MaskValue value, std::ptrdiff_t /*first*/, std::ptrdiff_t /*end*/) {
    values.insert(value);
    return values.size() <= most_mask_values;
  });
  return values;
}

Mask renumber_values(const Mask& mask, const std::map<MaskValue, int>& numbers) {
  const bool is_deep = std::ranges::any_of(numbers, [](const auto& entry) { return entry.second > 0xff; });
  Mask result{.size = mask.size, .depth = is_deep ? 16 : 8};
  result.samples.resize(mask.size.area() * result.pixel_bytes());
  for_each_run(mask, [&](MaskValue value, std::ptrdiff_t first, std::ptrdiff_t end) {
    const int number = numbers.at(value);
    if (!is_deep) std::fill(result.samples.begin() + first, result.samples.begin() + end, number);
    for (; is_deep && first < end; ++first) {
      result.samples[2 * first] = static_cast<std::uint8_t>(number >> 8);
      result.samples[2 * first + 1] = static_cast<std::uint8_t>(number);
    }
    return true;
  });
  return result;
}

void replace_values(Mask& mask, const std::map<MaskValue, MaskValue>& replacements) {
  for_each_run(Mask{mask}, [&](MaskValue value, std::ptrdiff_t first, std::ptrdiff_t end) {
    const auto listed = replacements.find(value);
    if (listed == replacements.end()) return true;
    const Bytes pixel = pixel_of(mask, listed->second);
    for (; first < end; ++first)
      if (mask.channels == 1)
        set_value(mask, first, static_cast<int>(listed->second));
      else
        std::ranges::copy(pixel, mask.samples.begin() + first * mask.pixel_bytes());
    return true;
  });
}

Mask transform_mask(const Mask& mask, const TransformChain& chain, MaskValue fill) {
  Mask result{chain.to, mask.channels, mask.depth, mask.palette, mask.palette_alpha, mask.transparent};
  const int bytes = mask.pixel_bytes(), width = chain.to.width;
  result.samples.resize(chain.to.area() * bytes);
  const Bytes pixel = pixel_of(mask, fill);
  bool filled = false;
  trace_rows(chain, Borders::as_the_image, [&](const PixelRow& row) {
    std::uint8_t* const to = &result.samples[static_cast<std::size_t>(row.y) * width * bytes];
    filled |= bytes == 1 ? gather(mask.samples.data(), pixel.data(), row, width, std::integral_constant<int, 1>{}, to)
                         : gather(mask.samples.data(), pixel.data(), row, width, bytes, to);
  });
  if (filled && !is_color(fill)) make_room_for(static_cast<int>(fill), result);
  return result;
}

void set_value(Mask& mask, std::size_t pixel, int value) {
  if (value > (mask.palette.empty() ? 0xffff : 0xff))
    throw InputError{fmt::format("the mask has too few bits per pixel for the value {}", value)};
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

// The bits of the index go to red, green and blue in turn, from the top bit of each down.
Color voc_color(int index) {
  Color color{};
  for (int bit = 0; bit < 24; ++bit) color[bit % 3] |= (index >> bit & 1) << (7 - bit / 3);
  return color;
}

}  // namespace augmill
