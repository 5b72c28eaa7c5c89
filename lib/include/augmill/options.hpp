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

/// How a warp interpolates between pixels. `nearest` rounds half to even.
enum class Sampling : std::uint8_t { bilinear, nearest };

/// With `unchanged`, a gray image stays gray, and a colour image becomes RGB.
enum class ReadMode : std::uint8_t { unchanged, rgb, gray };

/// The order of an array's axes. With `automatic`, it is detected from the shape of an array that is read.
enum class ArrayLayout : std::uint8_t { channels_last, channels_first, automatic };

/// Whether samples of more than 8 bits are reduced to 8, or kept.
enum class BitDepth : std::uint8_t { eight, keep };

/// How an alpha channel is treated.
enum class Alpha : std::uint8_t {
  white,      ///< The image is put on a white background.
  keep,       ///< Alpha is kept.
  automatic,  ///< Alpha is kept if it is used and the output can hold it. Otherwise the background is white or black.
  data,       ///< Alpha is kept as an ordinary band, such as infrared, and does not weight the colours.
};

/// A TIFF of several pages is refused, or its pages are the channels of one image.
enum class Pages : std::uint8_t { single, channels };

/// The low and the high sample that become 0 and 255 when an image is read. Set at most one of the two members.
struct IntensityWindow {
  std::vector<double> percentile;  ///< Two percentiles of each image's samples, from 0 to 100.
  std::vector<double> range;       ///< Two sample values, in the units of the file.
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
  ArrayLayout layout = ArrayLayout::automatic;  ///< The order of the axes in a .npy file.
  IntensityWindow window{};
  IntensityRange intensities = IntensityRange::type;
  bool output_holds_transparency = false;  ///< Whether the output can hold alpha and no-data. A run sets this itself.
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
  /// A float32 sample, from 0 to 1, becomes (sample - mean) / std. Each list is empty, or has one value, or one value
  /// per channel.
  std::vector<double> mean{}, std{};
  /// A run copies the next four members from each input.
  bool channel_axis = true;  ///< If false, an array of one channel has only two axes.
  bool lossless = false;     ///< Encode WebP losslessly.
  bool rgb_bands = false;    ///< The first three of a TIFF's many channels are red, green and blue.
  int page_channels = 0;     ///< The channels on each page of a TIFF, or 0 for one page.
  bool operator==(const WriteOptions&) const = default;
};

/// The default limit on the pixels of each input and output.
inline constexpr std::int64_t default_max_pixels = 256'000'000;

}  // namespace augmill
