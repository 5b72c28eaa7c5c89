#pragma once

#include <cstdint>
#include <memory>

#include <optional>
#include "augmill/options.hpp"
#include "image/image.hpp"
#include "image/mask.hpp"
#include "util/bytes.hpp"

// Failures here are InputErrors that give the cause; the caller knows the file's name and adds it.

namespace augmill {

enum class Format : std::uint8_t { jpeg, png, webp, tiff, bmp, npy, gif, heif };  // HEIC and AVIF are HEIF.

// Encoders write about ten. Each costs a pass over the image, so a small file with thousands would take minutes.
inline constexpr int max_jpeg_scans = 256;

// Which scales an image is worth decoding at.
enum class Scales : std::uint8_t {
  full,           // All but JPEG; and CMYK, whose inks must be multiplied before they are averaged.
  powers_of_two,  // libjpeg-turbo has vector code for these alone.
  eighths,
};

// What a file holds, whatever it is read as.
struct StoredSamples {
  SampleType type = SampleType::u8;
  int channels = 3;  // Not counting alpha. A palette has those of its colours.
  bool alpha = false;
  bool georeferenced = false;      // It has GeoTIFF tags.
  std::optional<double> nodata{};  // The value that stands for no measurement.
  Size block{};  // The smallest part of a TIFF that can be decoded alone. It has no area in other formats.

  // How the file is laid out, so that an output can be laid out alike. WriteOptions explains most of these.
  bool channel_axis = true, channels_first = false, lossless = false, rgb_bands = false;
  int page_channels = 0;
};

class DecodeCache;

// An encoded image whose header has been read, but none of its pixels.
struct EncodedImage {
  ByteView bytes;
  Format format = Format::jpeg;
  Size stored;          // Before any orientation.
  int channels = 3;     // After the read mode.
  int orientation = 1;  // EXIF, 1 to 8; 1 where the caller wants it ignored.
  Scales scales = Scales::full;

  StoredSamples samples;
  ReadOptions options;
  SampleType type = SampleType::u8;  // After the options, as `channels` and `alpha` are.
  bool alpha = false, nodata = false;
  bool via_raster = false;       // No decoder goes straight to RGBX: it is decoded whole, as a Raster.
  DecodeCache* cache = nullptr;  // Where the CPU renderer keeps its pixels between outputs, if anywhere.

  [[nodiscard]] Shape oriented() const {
    return {orientation > 4 ? Size{stored.height, stored.width} : stored, channels, type, alpha, nodata};
  }

  // Whether the decoded image gains an alpha plane that `oriented` does not show, if some pixel is transparent.
  [[nodiscard]] bool may_keep_alpha() const {
    return samples.alpha && options.alpha == Alpha::automatic && options.output_holds_transparency;
  }
};

// Detects the format from the content. Refuses an image of more than `max_pixels` before allocating anything.
EncodedImage read_header(ByteView bytes, const ReadOptions& options, std::int64_t max_pixels = default_max_pixels);

// How a JPEG's blocks shrink. Only an image with Scales::eighths has a choice; the others do as libjpeg does.
enum class Reduction : std::uint8_t { as_libjpeg, lowest_frequencies };

// The part of a stored image to decode. A pixel's value depends on `scale_num`, but never on `region`.
struct DecodeRegion {
  int scale_num = 8;  // The scale in eighths; 8 unless the image is a JPEG.
  Rect region;        // In the scaled image, whose sides are rounded up.
  Reduction reduction = Reduction::as_libjpeg;
  bool operator==(const DecodeRegion&) const = default;
};

inline Size scaled_size(Size stored, int scale_num) {
  return {(stored.width * scale_num + 7) / 8, (stored.height * scale_num + 7) / 8};
}

class JpegEncoder;
class BaselineDecoder;

// One for each thread: it keeps its memory between images.
class Decoder {
 public:
  Decoder();
  ~Decoder();

  // Gives exactly the window, not yet EXIF-oriented, as a view that lasts until `buffer` is reshaped.
  // A deep image is refused.
  Pixels decode(const EncodedImage& source, const DecodeRegion& window, PixelBuffer& buffer);

  // Whether the image last decoded had a pixel that was not opaque, anywhere.
  [[nodiscard]] bool lost_transparency() const { return lost_transparency_; }

 private:
  std::unique_ptr<BaselineDecoder> baseline_;
  bool lost_transparency_ = false;
};

// One for each thread: it keeps its memory between images.
class Encoder {
 public:
  Encoder();
  ~Encoder();

  // The bytes last until the next call. `options.format` is not `same` or `automatic`.
  ByteView encode(const Image& image, const WriteOptions& options);

 private:
  Bytes memory_;
  std::unique_ptr<JpegEncoder> jpeg_;
};

// Throws InputError unless the format can hold an image of this shape. It needs no pixels, so an image can be refused
// before it is rendered.
void require_writable(Shape shape, OutputFormat format);

// The first of JPEG, PNG and TIFF that holds an image once it is read.
OutputFormat first_format_holding(const EncodedImage& source);

// A PNG with its samples as they are stored. The caller has checked the size.
Mask decode_mask(ByteView png);
Bytes encode_mask(const Mask& mask);

}  // namespace augmill
