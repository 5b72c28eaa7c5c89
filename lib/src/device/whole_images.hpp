#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

#include "augmill/device.hpp"
#include "codec/codec.hpp"

// Whole images in and out of a Device, for the library's public calls. Both throw InputError with the cause, and
// EnvironmentError if the device is lost.

namespace augmill {

// EXIF-oriented, 8-bit, with each source's channels. With several sources, an error begins "picture K: ", K from 0.
std::vector<cv::Mat> decode_images(std::span<const EncodedImage> sources, const Device& device);

// `image` is 8-bit, of 1 or 3 channels, and not empty. `options.format` is not `same`.
Bytes encode_image(const cv::Mat& image, const WriteOptions& options, const Device& device);

}  // namespace augmill
