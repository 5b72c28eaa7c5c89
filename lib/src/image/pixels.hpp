#pragma once

#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>

#include "plan/geometry.hpp"

// Inside the library every image is RGBX: four bytes a pixel, of which the last means nothing. Gray is three equal
// channels, and its Shape says so. One layout means one set of kernels, and a pixel is one vector lane.

namespace augmill {

// A view of RGBX pixels that something else owns.
struct Pixels {
  std::uint8_t* data = nullptr;
  Size size;
  std::ptrdiff_t stride = 0;  // In bytes; a multiple of 4.

  [[nodiscard]] std::uint8_t* row(int y) const { return data + y * stride; }
  [[nodiscard]] std::uint8_t* at(int x, int y) const { return row(y) + std::ptrdiff_t{4} * x; }
  [[nodiscard]] bool contiguous() const { return stride == std::ptrdiff_t{4} * size.width; }
  [[nodiscard]] Pixels crop(Rect rect) const { return {at(rect.x, rect.y), rect.size(), stride}; }
  [[nodiscard]] cv::Mat mat() const {
    return {size.height, size.width, CV_8UC4, data, static_cast<std::size_t>(stride)};
  }
};

struct ImageView {
  Pixels pixels;
  int channels = 3;
};

// Memory for one image at a time, kept between images.
class PixelBuffer {
 public:
  // Kernels work in whole vectors, so they run past the end of a row by less than this many bytes. What they write
  // there lands on the next row, which they make later, or in the slack after the last.
  static constexpr std::size_t slack = 128;

  // The contents are unspecified, and earlier views end.
  Pixels reshape(Size size);

  // Frees the memory if there is more of it than ordinary images need.
  void trim();

 private:
  std::unique_ptr<std::uint8_t[]> memory_;  // NOLINT(*-avoid-c-arrays): a vector would zero it.
  std::size_t capacity_ = 0;
};

// From an 8-bit image of 1 or 3 channels, and back.
Pixels to_pixels(const cv::Mat& image, PixelBuffer& buffer);
void copy_to_pixels(const cv::Mat& image, Pixels pixels);
cv::Mat to_mat(Pixels pixels, int channels);

}  // namespace augmill
