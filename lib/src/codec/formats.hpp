#pragma once

#include <optional>
#include <span>

#include "codec/raster.hpp"

// What each format gives to codec.cpp and raster.cpp.
//   inspect_*  describes the file as it is stored, before the caller's ReadOptions.
//   decode_*   returns RGBX, with any alpha in the X. Those that take a region decode only that region.
//              Those that return an optional take only the plainest 8-bit files, and leave the others to read_*.
//   read_*     returns the samples as the file stores them.
//   write_*    replaces the contents of `file`.

namespace augmill {

class BaselineDecoder;

EncodedImage inspect_jpeg(ByteView file);
Pixels decode_jpeg_window(const EncodedImage& source, const DecodeRegion& window, BaselineDecoder& baseline,
                          PixelBuffer& buffer);

inline constexpr int max_png_side = 1'000'000;  // libpng's own default.
EncodedImage inspect_png(ByteView file);
Pixels decode_png(const EncodedImage& source, PixelBuffer& buffer);
Raster read_png(const EncodedImage& source);
void write_png(const Image& image, Bytes& file);

EncodedImage inspect_webp(ByteView file);
Pixels decode_webp(const EncodedImage& source, PixelBuffer& buffer);
Raster read_webp_with_alpha(const EncodedImage& source);
void write_webp(const Image& image, const WriteOptions& options, Bytes& file);

EncodedImage inspect_tiff(ByteView bytes, Pages use);
Raster read_tiff(const EncodedImage& source, Rect region);
void write_tiff(const Image& image, const WriteOptions& options, Bytes& file);

EncodedImage inspect_bmp(ByteView file);
std::optional<Pixels> decode_bmp(const EncodedImage& source, Rect region, PixelBuffer& buffer);
Raster read_bmp(const EncodedImage& source);
void write_bmp(const cv::Mat& samples, bool alpha, Bytes& file);

EncodedImage inspect_npy(ByteView file, ArrayLayout layout);
std::optional<Pixels> decode_npy(const EncodedImage& source, Rect region, PixelBuffer& buffer);
Raster read_npy(const EncodedImage& source);
void write_npy(const Image& image, const WriteOptions& options, Bytes& file);

EncodedImage inspect_gif(ByteView file);
Raster read_gif(const EncodedImage& source);

EncodedImage inspect_heif(ByteView file);
Raster read_heif(const EncodedImage& source);

// What the formats share.

// Throws InputError if a side is longer than `limit`.
void require_sides_within(int limit, Size size, const char* format);

// Gives each sample of 1 to 8 bits a byte. The first sample is in the high bits of `packed`.
void unpack_bits(const std::uint8_t* packed, int bits, std::span<std::uint8_t> samples);

// Turns gray with alpha into RGBA, for a format that has alpha only with RGB.
cv::Mat with_rgb_beside_alpha(const cv::Mat& samples);

// Whether every colour is a gray.
bool is_gray(const std::vector<Color>& palette);

// Undoes the premultiplication of colours by their alpha, which is the last channel.
cv::Mat with_straight_alpha(const cv::Mat& premultiplied);

// Converts the 64-bit integers of a mask, which OpenCV holds as doubles, into the doubles that they equal.
void convert_int64_samples(cv::Mat& samples);

// For an image that is not deep once it is read.
Pixels decode_via_raster(const EncodedImage& source, Rect region, PixelBuffer& buffer, bool& lost_transparency);

}  // namespace augmill
