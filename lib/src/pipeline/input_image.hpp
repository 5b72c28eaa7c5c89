#pragma once

#include <cstdint>
#include <mutex>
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

  // A file in a format that is not read, to be copied. Its header says one pixel.
  InputImage(std::string name, const std::string& file);

  // `image` has samples that a file may have. With `Alpha::keep`, the last of 2 or 4 channels is alpha.
  InputImage(std::string name, const cv::Mat& image, const ReadOptions& options);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const EncodedImage& header() const { return header_; }  // Without bytes, for a caller's pixels.
  [[nodiscard]] std::uint64_t hash() const { return hash_; }            // Of the file.
  [[nodiscard]] ImageSource source() const;

  // A part of the EXIF-oriented image. The first call decodes all of it, and any thread may make it.
  // Throws InputError.
  [[nodiscard]] ImageSource part(Rect rect) const;
  [[nodiscard]] ImageView crop(Rect rect) const;  // Refuses a deep image.
  [[nodiscard]] Planes planes(Rect rect) const;   // Converts one that is not.

  // Whether that decoding has laid a pixel on white. Only after one of those calls.
  [[nodiscard]] bool lost_transparency() const { return lost_transparency_; }

  // Whether the file's bytes give any other reader the very image that was read from them.
  [[nodiscard]] bool is_read_as_stored() const;

 private:
  void decode() const;

  std::string name_;
  Bytes file_;
  EncodedImage header_;  // Views file_.
  std::uint64_t hash_ = 0;

  mutable std::mutex mutex_;
  mutable PixelBuffer buffer_;
  mutable Pixels pixels_;  // Views buffer_, once they are decoded.
  mutable Planes planes_;  // In their place, for a deep image.
  mutable bool lost_transparency_ = false;
  mutable std::string damage_;
};

}  // namespace augmill
