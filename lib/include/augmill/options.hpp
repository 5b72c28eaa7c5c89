#pragma once

#include <cstdint>
#include <vector>

namespace augmill {

/// How an image continues past its edge. The row `a b c d` continues leftwards as shown.
enum class FillMode : std::uint8_t {
  constant,  ///< k k | a
  nearest,   ///< a a | a
  wrap,      ///< c d | a
  mirror,    ///< c b | a
  reflect,   ///< b a | a
};

/// The kernel of a resize.
enum class Interpolation : std::uint8_t { bilinear, nearest, bicubic, lanczos3, lanczos5 };

/// How a warp reads between pixels. `nearest` rounds half to even.
enum class Sampling : std::uint8_t { bilinear, nearest };

/// With `unchanged`, gray stays gray and all else becomes RGB.
enum class ReadMode : std::uint8_t { unchanged, rgb, gray };

enum class ArrayLayout : std::uint8_t { channels_last, channels_first };

/// Whether samples of more than 8 bits stay so. `by_format` reduces those of a PNG, and keeps all others.
enum class BitDepth : std::uint8_t { eight, keep, by_format };

/// Transparent pixels are laid on white, or alpha is kept as a channel.
enum class Alpha : std::uint8_t { white, keep };

/// A TIFF of several pages is refused, or its pages are the channels of one image.
enum class Pages : std::uint8_t { single, channels };

/// The samples that are stretched to 8 bits on reading: a low and a high one, in at most one of two ways.
struct IntensityWindow {
  std::vector<double> percentile;  ///< Of each image's own samples, from 0 to 100.
  std::vector<double> range;       ///< In the units of the file.
  bool operator==(const IntensityWindow&) const = default;
};

struct ReadOptions {
  ReadMode mode = ReadMode::unchanged;
  bool exif_orientation = true;  ///< Apply the EXIF orientation first.
  BitDepth depth = BitDepth::by_format;
  Alpha alpha = Alpha::white;
  Pages pages = Pages::single;
  ArrayLayout layout = ArrayLayout::channels_last;  ///< Of a .npy.
  IntensityWindow window{};
  bool operator==(const ReadOptions&) const = default;
};

/// With `same`, the extension of the input picks the encoder.
enum class OutputFormat : std::uint8_t { same, jpeg, png, webp, npy, tiff, bmp };
enum class Subsampling : std::uint8_t { s420, s422, s444 };
enum class ArrayType : std::uint8_t { uint8, float32 };

struct WriteOptions {
  OutputFormat format = OutputFormat::same;
  int quality = 75;  ///< 1 to 100, for JPEG and WebP.
  Subsampling subsampling = Subsampling::s420;
  ArrayLayout layout = ArrayLayout::channels_last;
  ArrayType dtype = ArrayType::uint8;
  /// A float32 sample, on 0 to 1, becomes (sample - mean) / std. Each has no value, one, or one for each channel.
  std::vector<double> mean{}, std{};
  bool channel_axis = true;  ///< Without it, an array of one channel has two axes.
  bool operator==(const WriteOptions&) const = default;
};

/// The most pixels that an image may have, read or made, unless the caller allows more.
inline constexpr std::int64_t default_max_pixels = 256'000'000;

}  // namespace augmill
