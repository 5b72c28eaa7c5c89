#include "codec/codec.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>
#include <string_view>

#include "augmill/error.hpp"
#include "codec/baseline_decoder.hpp"
#include "codec/convert.hpp"
#include "codec/fields.hpp"
#include "codec/formats.hpp"
#include "codec/jpeg_encoder.hpp"

namespace augmill {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view jpeg_signature = "\xFF\xD8\xFF";

struct ForeignFormat {
  std::string_view name, signature;
  std::size_t offset = 0;
};

constexpr std::array foreign_formats{
    ForeignFormat{"GIF", "GIF8"},
    ForeignFormat{"BMP", "BM"},
    ForeignFormat{"TIFF", "II*\0"sv},
    ForeignFormat{"TIFF", "MM\0*"sv},
    ForeignFormat{"AVIF", "ftypavi", 4},
    ForeignFormat{"HEIC", "ftyphei", 4},
    ForeignFormat{"HEIF", "ftypmif1", 4},
    ForeignFormat{"JPEG XL", "\xFF\x0A"},
    ForeignFormat{"JPEG XL", "JXL \r\n", 4},
    ForeignFormat{"JPEG 2000", "jP  \r\n", 4},
    ForeignFormat{"JPEG 2000", "\xFF\x4F\xFF\x51"},
    ForeignFormat{"Photoshop", "8BPS"},
};

// Says what a file is instead, as far as that helps its owner to mend it.
std::string why_unreadable(ByteView file) {
  if (file.empty()) return "empty: the file has no bytes";
  for (const std::string_view signature : {jpeg_signature, png_signature}) {
    if (has_text(file, signature.substr(0, file.size()))) return "truncated: the file ends inside its signature";
  }
  for (const auto& [name, signature, offset] : foreign_formats) {
    if (has_text(file, signature, offset)) return fmt::format("unsupported: {}; convert it to JPEG, PNG or WebP", name);
  }
  if (has_text(file, "version https://git-lfs")) return "not an image: a Git LFS pointer; run \"git lfs pull\"";
  if (has_text(file, "<")) return "not an image: HTML or XML text";
  return "not an image: it does not start as a JPEG, PNG or WebP does";
}

EncodedImage inspect(ByteView file) {
  if (has_text(file, jpeg_signature)) return inspect_jpeg(file);
  if (has_text(file, png_signature)) return inspect_png(file);
  if (has_text(file, "RIFF") && has_text(file, "WEBP", 8)) return inspect_webp(file);
  throw InputError(why_unreadable(file));
}

}  // namespace

EncodedImage read_header(ByteView bytes, const ReadOptions& options, std::int64_t max_pixels) {
  EncodedImage source = inspect(bytes);
  if (source.stored.area() > max_pixels) {
    throw InputError(fmt::format("too large: {}x{} is over the limit of {} pixels (--max-pixels)", source.stored.width,
                                 source.stored.height, max_pixels));
  }
  if (options.mode != ReadMode::unchanged) source.channels = options.mode == ReadMode::gray ? 1 : 3;
  if (!options.exif_orientation) source.orientation = 1;
  return source;
}

Decoder::Decoder() : baseline_(std::make_unique<BaselineDecoder>()) {}
Decoder::~Decoder() = default;

Pixels Decoder::decode(const EncodedImage& source, const DecodeRegion& window, PixelBuffer& buffer) {
  if (source.format == Format::jpeg) return decode_jpeg_window(source, window, *baseline_, buffer);
  const Pixels image = source.format == Format::png ? decode_png(source, buffer) : decode_webp(source, buffer);
  const Pixels pixels = image.crop(window.region);
  if (source.channels == 1) reduce_to_luma(pixels);
  return pixels;
}

Encoder::Encoder() = default;
Encoder::~Encoder() = default;

ByteView Encoder::encode(Pixels pixels, int channels, const WriteOptions& options, Revision revision) {
  require_writable(pixels.size, options.format);
  constexpr std::size_t ordinary = std::size_t{64} << 20;
  if (memory_.capacity() > ordinary) memory_ = Bytes();
  switch (options.format) {
    case OutputFormat::jpeg:
      if (!jpeg_ || jpeg_->quality() != options.quality) jpeg_ = std::make_unique<JpegEncoder>(options.quality);
      jpeg_->encode(pixels, channels, options.subsampling, memory_);
      return memory_;
    case OutputFormat::png:
      return (revision == Revision::first ? write_png_with_libpng : write_png)(pixels, channels, memory_);
    case OutputFormat::webp: return write_webp(pixels, options.quality, memory_);
    case OutputFormat::npy: return write_npy(pixels, channels, options, memory_);
    case OutputFormat::same: break;
  }
  throw std::logic_error("the output format was not resolved before encoding");
}

}  // namespace augmill
