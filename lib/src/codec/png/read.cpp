#include <climits>

#include "codec/fields.hpp"
#include "codec/formats.hpp"
#include "codec/png/libpng.hpp"
#include "codec/png/png.hpp"

namespace augmill {
namespace {

// tRNS counts only before the pixels, but eXIf may also follow them.
void read_png_chunks(EncodedImage& source) {
  bool before_pixels = true;
  for (auto chunk = png_chunk_at(source.bytes, png_signature.size()); chunk && chunk->name != "IEND";
       chunk = png_chunk_at(source.bytes, chunk->end)) {
    before_pixels &= chunk->name != "IDAT";
    source.samples.alpha |= before_pixels && chunk->name == "tRNS";
    if (chunk->name == "eXIf") source.orientation = exif_orientation(chunk->data).value_or(1);
  }
}

void expand_to_rgbx(png_structp png) {
  png_set_expand(png);
  png_set_scale_16(png);
  png_set_gray_to_rgb(png);
  png_set_filler(png, 0xFFFF, PNG_FILLER_AFTER);
}

void expand_without_alpha(png_structp png) {
  png_set_expand(png);
  png_set_swap(png);
}

// libpng ignores a malformed tRNS, and the header has promised alpha.
void expand_with_alpha(png_structp png) {
  expand_without_alpha(png);
  png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
}

}  // namespace

EncodedImage inspect_png(ByteView file) {
  constexpr std::size_t name_at = 12, width_at = 16, height_at = 20, bit_depth_at = 24, color_type_at = 25;
  if (file.size() <= color_type_at) throw InputError("truncated: the PNG ends inside its header");
  if (has_text(file, "CgBI", name_at)) throw InputError("unsupported: Apple's CgBI variant of PNG");
  const std::uint32_t width = big_endian32(file, width_at);
  const std::uint32_t height = big_endian32(file, height_at);
  if (!has_text(file, "IHDR", name_at) || width == 0 || height == 0 || width > INT_MAX || height > INT_MAX) {
    throw InputError("corrupt PNG: the header is malformed");
  }
  const Size size{static_cast<int>(width), static_cast<int>(height)};
  require_sides_within(max_png_side, size, "PNG");
  const int channels = (file[color_type_at] & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1;
  EncodedImage source{file, Format::png, size, channels};
  source.samples = {file[bit_depth_at] == 16 ? SampleType::u16 : SampleType::u8, channels,
                    (file[color_type_at] & PNG_COLOR_MASK_ALPHA) != 0};
  read_png_chunks(source);
  return source;
}

Pixels decode_png(const EncodedImage& source, PixelBuffer& buffer) {
  const Pixels pixels = buffer.reshape(source.stored);
  if (!decode_plain_png(source.bytes, pixels))
    PngReader{source.bytes}.read_rows(expand_to_rgbx, pixels.data, pixels.stride);
  return pixels;
}

Raster read_png(const EncodedImage& source) {
  const StoredSamples& stored = source.samples;
  const cv::Mat samples(source.stored.height, source.stored.width,
                        CV_MAKETYPE(depth_of(stored.type), stored.channels + (stored.alpha ? 1 : 0)));
  PngReader{source.bytes}.read_rows(stored.alpha ? expand_with_alpha : expand_without_alpha, samples.data,
                                    samples.step[0]);
  return {samples, stored.alpha};
}

}  // namespace augmill
