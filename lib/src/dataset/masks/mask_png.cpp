#include <array>

#include "annotation/mask.hpp"
#include "codec/libpng.hpp"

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

int color_type_of(const Mask& mask) {
  constexpr std::array by_channels{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                   PNG_COLOR_TYPE_RGB_ALPHA};
  return mask.palette.empty() ? by_channels.at(mask.channels - 1) : PNG_COLOR_TYPE_PALETTE;
}

std::ptrdiff_t row_start(const Mask& mask, int y) { return std::ptrdiff_t{y} * mask.size.width * mask.pixel_bytes(); }

}  // namespace

Mask decode_mask(ByteView png) {
  PngReader reader(png);
  reader.call([&] { png_read_info(reader.png(), reader.info()); });
  Mask mask{.size = {static_cast<int>(png_get_image_width(reader.png(), reader.info())),
                     static_cast<int>(png_get_image_height(reader.png(), reader.info()))},
            .channels = png_get_channels(reader.png(), reader.info()),
            .depth = png_get_bit_depth(reader.png(), reader.info())};
  read_colors(reader, mask);
  mask.samples.resize(row_start(mask, mask.size.height));
  reader.call([&] {
    png_set_packing(reader.png());
    const int passes = png_set_interlace_handling(reader.png());
    png_read_update_info(reader.png(), reader.info());
    for (int pass = 0; pass < passes; ++pass)
      for (int y = 0; y < mask.size.height; ++y)
        png_read_row(reader.png(), mask.samples.data() + row_start(mask, y), nullptr);
  });
  return mask;
}

Bytes encode_mask(const Mask& mask) {
  std::vector<png_color> palette;
  palette.reserve(mask.palette.size());
  for (const auto& [red, green, blue] : mask.palette) palette.push_back({red, green, blue});
  png_color_16 key{};
  if (mask.transparent.size() == 1) key.gray = mask.transparent[0];
  if (mask.transparent.size() == 3) key = {0, mask.transparent[0], mask.transparent[1], mask.transparent[2], 0};

  Bytes file;
  PngWriter writer(file);
  png_struct* const png = writer.png();
  writer.call([&] {
    png_set_IHDR(png, writer.info(), mask.size.width, mask.size.height, mask.depth, color_type_of(mask),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (!palette.empty()) png_set_PLTE(png, writer.info(), palette.data(), static_cast<int>(palette.size()));
    if (!mask.palette_alpha.empty())
      png_set_tRNS(png, writer.info(), mask.palette_alpha.data(), static_cast<int>(mask.palette_alpha.size()), nullptr);
    if (!mask.transparent.empty()) png_set_tRNS(png, writer.info(), nullptr, 1, &key);
    png_set_check_for_invalid_index(png,
                                    0);  // Masks often have a short palette; their indices are labels all the same.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_write_info(png, writer.info());
    png_set_packing(png);
    for (int y = 0; y < mask.size.height; ++y) png_write_row(png, mask.samples.data() + row_start(mask, y));
    png_write_end(png, nullptr);
  });
  return file;
}

}  // namespace augmill
