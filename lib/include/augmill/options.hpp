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

/// `automatic` detects the layout of an array that is read from its shape.
enum class ArrayLayout : std::uint8_t { channels_last, channels_first, automatic };

/// Whether samples of more than 8 bits are reduced to 8, or kept.
enum class BitDepth : std::uint8_t { eight, keep };

/// What becomes of an alpha channel.
enum class Alpha : std::uint8_t {
  white,      ///< The image is laid on white.
  keep,       ///< It is kept.
  automatic,  ///< It is kept if it is used and the output holds it. Otherwise the image is laid on white, or on black.
  data,       ///< It is kept as a band of measurements, such as infrared, and weighs no colours.
};

/// A TIFF of several pages is refused, or its pages are the channels of one image.
enum class Pages : std::uint8_t { single, channels };

/// The samples that are stretched to 8 bits on reading: a low and a high one, in at most one of two ways.
struct IntensityWindow {
  std::vector<double> percentile;  ///< Of each image's own samples, from 0 to 100.
  std::vector<double> range;       ///< In the units of the file.
  bool operator==(const IntensityWindow&) const = default;
};

/// What the intensities 0 and 255 of a recipe mean in an image of more than 8 bits: the ends of its type's range, or of
/// the range that its samples use.
enum class IntensityRange : std::uint8_t { type, image };

struct ReadOptions {
  ReadMode mode = ReadMode::unchanged;
  bool exif_orientation = true;  ///< Apply the EXIF orientation first.
  BitDepth depth = BitDepth::keep;
  Alpha alpha = Alpha::automatic;
  Pages pages = Pages::single;
  ArrayLayout layout = ArrayLayout::automatic;  ///< Of a .npy.
  IntensityWindow window{};
  IntensityRange intensities = IntensityRange::type;
  bool output_holds_transparency = false;  ///< Whether it holds alpha and no-data. A run sets this itself.
  bool operator==(const ReadOptions&) const = default;
};

/// With `same`, the extension of the input picks the encoder. `automatic` is the first of JPEG, PNG and TIFF that holds
/// the image.
enum class OutputFormat : std::uint8_t { same, jpeg, png, webp, npy, tiff, bmp, automatic };
enum class Subsampling : std::uint8_t { s420, s422, s444 };
enum class ArrayType : std::uint8_t { uint8, float32 };

struct WriteOptions {
  OutputFormat format = OutputFormat::same;
  int quality = 95;  ///< 1 to 100, for JPEG and WebP.
  Subsampling subsampling = Subsampling::s420;
  ArrayLayout layout = ArrayLayout::channels_last;
  ArrayType dtype = ArrayType::uint8;
  /// A float32 sample, on 0 to 1, becomes (sample - mean) / std. Each has no value, one, or one for each channel.
  std::vector<double> mean{}, std{};
  /// A run takes these four from each input.
  bool channel_axis = true;  ///< Without it, an array of one channel has two axes.
  bool lossless = false;     ///< For WebP.
  bool rgb_bands = false;    ///< The first three of a TIFF's many channels are red, green and blue.
  int page_channels = 0;     ///< The channels on each page of a TIFF, or 0 for one page.
  bool operator==(const WriteOptions&) const = default;
};

/// The most pixels that an image may have, read or made, unless the caller allows more.
inline constexpr std::int64_t default_max_pixels = 256'000'000;

}  // namespace augmill
