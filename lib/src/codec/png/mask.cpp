#include <algorithm>

#include "codec/formats.hpp"
#include "codec/png/libpng.hpp"
#include "codec/png/png.hpp"

namespace augmill {
namespace {

void read_colors(const PngReader& reader, Mask& mask) {
  const bool indexed = png_get_color_type(reader.png(), reader.info()) == PNG_COLOR_TYPE_PALETTE;
  png_color* colors = nullptr;
  int count = 0;
  if (indexed && png_get_PLTE(reader.png(), reader.info(), &colors, &count) != 0)
    for (int i = 0; i < count; ++i) mask.palette.push_back({colors[i].red, colors[i].green, colors[i].blue});

  png_byte* alpha = nullptr;
  png_color_16* key = nullptr;
  if (png_get_tRNS(reader.png(), reader.info(), &alpha, &count, &key) == 0) return;
  if (indexed)
    mask.palette_alpha.assign(alpha, alpha + count);
  else
    mask.transparent = mask.channels == 1 ? std::vector{key->gray} : std::vector{key->red, key->green, key->blue};
}

// Samples of under 8 bits share a byte, from its top down.
void pack_samples(const std::uint8_t* samples, int count, int depth, std::uint8_t* row) {
  std::fill_n(row, (count * depth + 7) / 8, 0);
  for (int i = 0; i < count; ++i) row[i * depth / 8] |= samples[i] << (8 - depth - i * depth % 8);
}

std::ptrdiff_t row_start(const Mask& mask, int y) { return std::ptrdiff_t{y} * mask.size.width * mask.pixel_bytes(); }

}  // namespace

Mask decode_mask(ByteView png) {
  PngReader reader(png);
  Mask mask{.size = {static_cast<int>(png_get_image_width(reader.png(), reader.info())),
                     static_cast<int>(png_get_image_height(reader.png(), reader.info()))},
            .channels = png_get_channels(reader.png(), reader.info()),
            .depth = png_get_bit_depth(reader.png(), reader.info())};
  read_colors(reader, mask);
  mask.samples.resize(row_start(mask, mask.size.height));
  reader.read_rows([](png_structp state) { png_set_packing(state); }, mask.samples.data(), row_start(mask, 1));
  return mask;
}

Bytes encode_mask(const Mask& mask) {
  require_sides_within(max_png_side, mask.size, "PNG");
  Bytes palette, transparency = mask.palette_alpha;
  for (const Color& color : mask.palette) palette.insert(palette.end(), color.begin(), color.end());
  for (const std::uint16_t sample : mask.transparent)
    transparency.insert(transparency.end(),
                        {static_cast<std::uint8_t>(sample >> 8), static_cast<std::uint8_t>(sample)});

  Bytes file;
  const auto rows = [&](int y, std::uint8_t* row) {
    const std::uint8_t* const samples = mask.samples.data() + row_start(mask, y);
    if (mask.depth < 8)
      pack_samples(samples, mask.size.width, mask.depth, row);
    else
      std::copy_n(samples, row_start(mask, 1), row);
  };
  encode_png({mask.size, mask.channels, mask.depth, palette, transparency, kernels::PngFilter::up}, rows, file);
  return file;
}

}  // namespace augmill
