#include "codec/codec.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>
#include <string_view>

#include "augmill/error.hpp"
#include "codec/convert.hpp"
#include "codec/fields.hpp"
#include "codec/formats.hpp"
#include "codec/jpeg/baseline_decoder.hpp"
#include "codec/jpeg/encoder.hpp"
#include "plan/samples.hpp"

namespace augmill {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view jpeg_signature = "\xFF\xD8\xFF";

struct ForeignFormat {
  std::string_view name, signature;
  std::size_t offset = 0;
};

constexpr std::array foreign_formats{
    ForeignFormat{"JPEG XL", "\xFF\x0A"},      ForeignFormat{"JPEG XL", "JXL \r\n", 4},
    ForeignFormat{"JPEG 2000", "jP  \r\n", 4}, ForeignFormat{"JPEG 2000", "\xFF\x4F\xFF\x51"},
    ForeignFormat{"Photoshop", "8BPS"},
};

// Says what a file is instead, as far as that helps its owner to mend it.
std::string why_unreadable(ByteView file) {
  if (file.empty()) return "empty: the file has no bytes";
  for (const std::string_view signature : {jpeg_signature, png_signature}) {
    if (has_text(file, signature.substr(0, file.size()))) return "truncated: the file ends inside its signature";
  }
  for (const auto& [name, signature, offset] : foreign_formats) {
    if (has_text(file, signature, offset))
      return fmt::format("unsupported: the file is {}; convert it to PNG or TIFF", name);
  }
  if (has_text(file, "version https://git-lfs"))
    return "not an image: the file is a Git LFS pointer; run `git lfs pull`";
  if (has_text(file, "<")) return "not an image: the file holds HTML or XML text";
  return "not an image: the file is not a JPEG, PNG, WebP, TIFF, BMP, GIF, HEIC, AVIF or .npy";
}

EncodedImage inspect(ByteView file, const ReadOptions& options) {
  if (has_text(file, jpeg_signature)) return inspect_jpeg(file);
  if (has_text(file, png_signature)) return inspect_png(file);
  if (has_text(file, "RIFF") && has_text(file, "WEBP", 8)) return inspect_webp(file);
  for (const std::string_view signature : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})
    if (has_text(file, signature)) return inspect_tiff(file, options.pages);
  if (has_text(file, "BM")) return inspect_bmp(file);
  if (has_text(file, "\x93NUMPY")) return inspect_npy(file, options.layout);
  if (has_text(file, "GIF8")) return inspect_gif(file);
  if (has_text(file, "ftyp", 4)) return inspect_heif(file);
  throw InputError(why_unreadable(file));
}

}  // namespace

EncodedImage read_header(ByteView bytes, const ReadOptions& options, std::int64_t max_pixels) {
  EncodedImage source = inspect(bytes, options);
  if (source.stored.area() > max_pixels) {
    throw InputError(fmt::format("too large: {}x{} is over the limit of {} pixels, which --max-pixels raises",
                                 source.stored.width, source.stored.height, max_pixels));
  }
  if (const Shape all{source.stored, source.samples.channels, source.samples.type, source.samples.alpha};
      all.size.area() * pixel_weight(all) > max_pixels) {
    throw InputError(
        fmt::format("too large: {}x{}x{} is over the limit of {} pixels, where four channels count as one pixel; "
                    "--max-pixels raises it",
                    all.size.width, all.size.height, all.planes(), max_pixels));
  }
  apply_read_options(source, options);
  if (!options.exif_orientation) source.orientation = 1;
  return source;
}

EncodedImage read_mask_header(ByteView bytes) {
  EncodedImage source = inspect(bytes, {});
  if (source.stored.area() > INT32_MAX) throw InputError("too large: a mask must have fewer than 2^31 pixels");
  if (source.samples.channels != 1 && source.samples.channels != 3)
    throw InputError(
        fmt::format("unsupported: the mask has {} channels, and must have 1 or 3", source.samples.channels));
  return source;
}

Decoder::Decoder() : baseline_(std::make_unique<BaselineDecoder>()) {}
Decoder::~Decoder() = default;

Pixels Decoder::decode(const EncodedImage& source, const DecodeRegion& window, PixelBuffer& buffer) {
  lost_transparency_ = false;
  if (source.via_raster) return decode_via_raster(source, window.region, buffer, lost_transparency_);
  if (source.format == Format::jpeg) return decode_jpeg_window(source, window, *baseline_, buffer);
  const Pixels image = source.format == Format::png ? decode_png(source, buffer) : decode_webp(source, buffer);
  lost_transparency_ = source.samples.alpha && !is_opaque(image);
  if (lost_transparency_) flatten(image, source.options.alpha);
  const Pixels pixels = image.crop(window.region);
  if (source.channels == 1) reduce_to_luma(pixels);
  return pixels;
}

Encoder::Encoder() = default;
Encoder::~Encoder() = default;

ByteView Encoder::encode(const Image& image, const WriteOptions& options) {
  const Shape shape = image.shape();
  require_writable(shape, options.format);
  constexpr std::size_t ordinary = std::size_t{64} << 20;
  if (memory_.capacity() > ordinary) memory_ = Bytes();
  PixelBuffer converted;
  switch (options.format) {
    case OutputFormat::jpeg:
      if (!jpeg_ || jpeg_->quality() != options.quality) jpeg_ = std::make_unique<JpegEncoder>(options.quality);
      jpeg_->encode(image.as_view(converted).pixels, shape.channels, options.subsampling, memory_);
      break;
    case OutputFormat::png: write_png(image, memory_); break;
    case OutputFormat::webp: write_webp(image, options, memory_); break;
    case OutputFormat::npy: write_npy(image, options, memory_); break;
    case OutputFormat::tiff: write_tiff(image, options, memory_); break;
    case OutputFormat::bmp: write_bmp(image.to_mat(), shape.alpha, memory_); break;
    case OutputFormat::automatic:
    case OutputFormat::same: throw std::logic_error("the output format was not resolved before encoding");
  }
  return memory_;
}

}  // namespace augmill
