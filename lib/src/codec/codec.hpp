#pragma once

#include <cstdint>
#include <memory>

#include "augmill/options.hpp"
#include "image/pixels.hpp"
#include "util/bytes.hpp"

// Failures here are InputErrors that give the cause; the caller knows the file's name and adds it.

namespace augmill {

enum class Format : std::uint8_t { jpeg, png, webp };

// Encoders write about ten. Each costs a pass over the picture, so a small file with thousands would take minutes.
inline constexpr int max_jpeg_scans = 256;

// An encoded picture whose header has been read, but none of its pixels.
struct Source {
  ByteView bytes;
  Format format = Format::jpeg;
  Size stored;          // Before any orientation.
  int channels = 3;     // After the read mode.
  int orientation = 1;  // EXIF, 1 to 8; 1 where the caller wants it ignored.

  [[nodiscard]] Shape upright() const {
    return {orientation > 4 ? Size{stored.height, stored.width} : stored, channels};
  }
};

// Tells the format by content. Refuses a picture of more than `max_pixels` before allocating anything.
Source read_header(ByteView bytes, const ReadOptions& options, std::int64_t max_pixels = default_max_pixels);

// The part of a stored picture to decode. A pixel's value depends on `eighths`, but never on `region`.
struct Window {
  int eighths = 8;  // The scale: 1, 2, 4 or 8, and 8 unless the picture is a JPEG.
  Rect region;      // In the scaled picture, whose sides are rounded up.
  bool operator==(const Window&) const = default;
};

class ScanHook;

// One for each thread: it keeps its memory between pictures.
class Decoder {
 public:
  Decoder();
  ~Decoder();

  // Gives exactly the window, not yet turned upright, as a view that lasts until `buffer` is reshaped.
  Pixels decode(const Source& source, const Window& window, PixelBuffer& buffer);

 private:
  std::unique_ptr<ScanHook> hook_;
};

// One for each thread: it keeps its memory between pictures.
class Encoder {
 public:
  // The bytes last until the next call. `options.format` is not `same`.
  ByteView encode(Pixels pixels, int channels, const WriteOptions& options);

 private:
  Bytes memory_;
};

}  // namespace augmill
