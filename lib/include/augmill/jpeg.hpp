#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

#include "augmill/device.hpp"
#include "augmill/options.hpp"

namespace augmill {

/// Decodes a JPEG to an 8-bit image of 1 channel, or of 3 in RGB order.
/// Throws InputError with the cause if the bytes are not a JPEG, if pixels are missing, or if there are more than
/// `default_max_pixels`.
cv::Mat decode_jpeg(std::span<const std::uint8_t> bytes, const ReadOptions& options = {}, const Device& device = {});

/// Decodes a list of JPEGs, which may differ in size. If one fails, the InputError begins with "picture K: ", where
/// K counts from 0.
std::vector<cv::Mat> decode_jpeg(std::span<const std::span<const std::uint8_t>> files, const ReadOptions& options = {},
                                 const Device& device = {});
std::vector<cv::Mat> decode_jpeg(std::span<const std::vector<std::uint8_t>> files, const ReadOptions& options = {},
                                 const Device& device = {});

struct JpegOptions {
  int quality = 75;                             ///< From 1 to 100.
  Subsampling subsampling = Subsampling::s420;  ///< The chroma subsampling. It does not apply to gray images.
};

/// Encodes an 8-bit image of 1 channel, or of 3 in RGB order, as a baseline JPEG.
/// Throws UsageError for another kind of image or a quality out of range, and InputError for a side over 65,500.
std::vector<std::uint8_t> encode_jpeg(const cv::Mat& image, const JpegOptions& options = {}, const Device& device = {});

}  // namespace augmill
