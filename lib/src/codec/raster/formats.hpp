#pragma once

#include <span>

#include "codec/raster/raster.hpp"

// What each format gives to raster.cpp. An `inspect_*` describes the file as it is stored.

namespace augmill {

EncodedImage inspect_tiff(ByteView bytes, Pages use);
Raster read_tiff(const EncodedImage& source);
void write_tiff(const cv::Mat& samples, bool alpha, Bytes& file);

EncodedImage inspect_bmp(ByteView file);
Raster read_bmp(const EncodedImage& source);
void write_bmp(const cv::Mat& samples, bool alpha, Bytes& file);

EncodedImage inspect_npy(ByteView file, ArrayLayout layout);
Raster read_npy(const EncodedImage& source);
void write_deep_npy(const cv::Mat& samples, const WriteOptions& options, Bytes& file);

EncodedImage inspect_gif(ByteView file);
Raster read_gif(const EncodedImage& source);

StoredSamples png_samples(ByteView file);
Raster read_deep_png(const EncodedImage& source);
void write_deep_png(const cv::Mat& samples, Bytes& file);

Raster read_webp_with_alpha(const EncodedImage& source);
void write_webp_with_alpha(const cv::Mat& samples, int quality, Bytes& file);

// Gives each sample of 1 to 8 bits a byte. The first is in the high bits of `packed`.
void unpack_bits(const std::uint8_t* packed, int bits, std::span<std::uint8_t> samples);

// For a format that has alpha, but not with gray.
cv::Mat with_rgb_beside_alpha(const cv::Mat& samples);

// Whether every colour is a gray.
bool is_gray(const std::vector<Color>& palette);

}  // namespace augmill
