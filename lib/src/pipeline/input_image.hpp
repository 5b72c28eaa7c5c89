#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <string>

#include "augmill/options.hpp"
#include "cpu/renderer.hpp"

namespace augmill {

// An image that outputs are made of: a file in memory whose header has been read, or a caller's pixels.
class InputImage {
 public:
  // Throws InputError with the cause.
  InputImage(std::string name, const std::string& file, const ReadOptions& options, std::int64_t max_pixels);

  // `image` is 8-bit, of 1 or 3 channels.
  InputImage(std::string name, const cv::Mat& image, const ReadOptions& options);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const EncodedImage& header() const { return header_; }  // Without bytes, for a caller's pixels.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }            // Of the file.
  [[nodiscard]] ImageSource source() const;

 private:
  std::string name_;
  Bytes file_;
  EncodedImage header_;  // Views file_.
  std::uint64_t hash_ = 0;
  PixelBuffer buffer_;
  Pixels pixels_;  // Views buffer_.
};

}  // namespace augmill
