#pragma once

#include <cstdint>
#include <memory>

#include "augmill/options.hpp"
#include "image/pixels.hpp"
#include "util/bytes.hpp"

// Failures here are InputErrors that give the cause; the caller knows the file's name and adds it.

namespace augmill {

enum class Format : std::uint8_t { jpeg, png, webp };

// Encoders write about ten. Each costs a pass over the image, so a small file with thousands would take minutes.
inline constexpr int max_jpeg_scans = 256;

// An encoded image whose header has been read, but none of its pixels.
struct EncodedImage {
  ByteView bytes;
  Format format = Format::jpeg;
  Size stored;          // Before any orientation.
  int channels = 3;     // After the read mode.
  int orientation = 1;  // EXIF, 1 to 8; 1 where the caller wants it ignored.

  [[nodiscard]] Shape oriented() const {
    return {orientation > 4 ? Size{stored.height, stored.width} : stored, channels};
  }
};

// Tells the format by content. Refuses an image of more than `max_pixels` before allocating anything.
EncodedImage read_header(ByteView bytes, const ReadOptions& options, std::int64_t max_pixels = default_max_pixels);

// The part of a stored image to decode. A pixel's value depends on `scale_num`, but never on `region`.
struct DecodeRegion {
  int scale_num = 8;  // The scale: 1, 2, 4 or 8, and 8 unless the image is a JPEG.
  Rect region;        // In the scaled image, whose sides are rounded up.
  bool operator==(const DecodeRegion&) const = default;
};

class ScanHook;

// One for each thread: it keeps its memory between images.
class Decoder {
 public:
  Decoder();
  ~Decoder();

  // Gives exactly the window, not yet EXIF-oriented, as a view that lasts until `buffer` is reshaped.
  Pixels decode(const EncodedImage& source, const DecodeRegion& window, PixelBuffer& buffer);

 private:
  std::unique_ptr<ScanHook> hook_;
};

// One for each thread: it keeps its memory between images.
class Encoder {
 public:
  // The bytes last until the next call. `options.format` is not `same`.
  ByteView encode(Pixels pixels, int channels, const WriteOptions& options);

 private:
  Bytes memory_;
};

}  // namespace augmill
