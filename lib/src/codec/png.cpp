#include <climits>

#include "codec/convert.hpp"
#include "codec/exif.hpp"
#include "codec/fields.hpp"
#include "codec/formats.hpp"
#include "codec/libpng.hpp"
#include "codec/png_decoder.hpp"
#include "codec/png_encoder.hpp"

namespace augmill {
namespace {

// eXIf may stand before or after the pixels.
int png_orientation(ByteView file) {
  for (auto chunk = png_chunk_at(file, png_signature.size()); chunk && chunk->name != "IEND";
       chunk = png_chunk_at(file, chunk->end))
    if (chunk->name == "eXIf") return exif_orientation(chunk->data).value_or(1);
  return 1;
}

}  // namespace

EncodedImage inspect_png(ByteView file) {
  constexpr std::size_t name_at = 12, width_at = 16, height_at = 20, color_type_at = 25;
  if (file.size() <= color_type_at) throw InputError("truncated: the PNG ends inside its header");
  if (has_text(file, "CgBI", name_at)) throw InputError("unsupported: Apple's CgBI variant of PNG");
  const std::uint32_t width = big_endian32(file, width_at);
  const std::uint32_t height = big_endian32(file, height_at);
  if (!has_text(file, "IHDR", name_at) || width == 0 || height == 0 || width > INT_MAX || height > INT_MAX) {
    throw InputError("corrupt PNG: the header is malformed");
  }
  const Size size{static_cast<int>(width), static_cast<int>(height)};
  require_sides_within(max_png_side, size, "PNG");
  return {file, Format::png, size, (file[color_type_at] & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1, png_orientation(file)};
}

Pixels decode_png(const EncodedImage& source, PixelBuffer& buffer) {
  const Pixels pixels = buffer.reshape(source.stored);
  if (decode_plain_png(source.bytes, pixels)) return pixels;
  PngReader reader(source.bytes);
  png_struct* const png = reader.png();
  bool has_alpha = false;
  // Without png_read_end: the last row checks its own CRC, and nothing after it can change a pixel.
  reader.call([&] {
    png_read_info(png, reader.info());
    has_alpha = (png_get_color_type(png, reader.info()) & PNG_COLOR_MASK_ALPHA) != 0 ||
                png_get_valid(png, reader.info(), PNG_INFO_tRNS) != 0;
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_filler(png, 0xFFFF, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, reader.info());
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < pixels.size.height; ++y) png_read_row(png, pixels.row(y), nullptr);
    }
  });
  if (has_alpha) lay_on_white(pixels);
  return pixels;
}

ByteView write_png(Pixels pixels, int channels, Bytes& memory) {
  const auto pack = [&](int y, std::uint8_t* row) {
    kernels::pack_pixels(pixels.row(y), pixels.size.width, channels, row);
  };
  encode_png({pixels.size, channels}, pack, memory);
  return memory;
}

ByteView write_png_with_libpng(Pixels pixels, int channels, Bytes& memory) {
  Bytes row(static_cast<std::size_t>(pixels.size.width) * channels);
  PngWriter writer(memory);
  png_struct* const png = writer.png();
  writer.call([&] {
    png_set_IHDR(png, writer.info(), pixels.size.width, pixels.size.height, 8,
                 channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_PAETH);
    png_write_info(png, writer.info());
    for (int y = 0; y < pixels.size.height; ++y) {
      pack_row(pixels, y, channels, row.data());
      png_write_row(png, row.data());
    }
    png_write_end(png, nullptr);
  });
  return memory;
}

}  // namespace augmill
