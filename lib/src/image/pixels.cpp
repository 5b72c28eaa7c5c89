#include "image/pixels.hpp"

#include <opencv2/imgproc.hpp>

namespace augmill {

Pixels PixelBuffer::reshape(Size size) {
  const std::size_t needed = 4 * static_cast<std::size_t>(size.area()) + slack;
  if (needed > capacity_) {
    *this = {};  // The old and the new memory are never held together.
    memory_.reset(new std::uint8_t[needed]);
    capacity_ = needed;
  }
  return {memory_.get(), size, std::ptrdiff_t{4} * size.width};
}

void PixelBuffer::trim() {
  constexpr std::size_t ordinary = std::size_t{64} << 20;
  if (capacity_ > ordinary) *this = {};
}

Pixels to_pixels(const cv::Mat& image, PixelBuffer& buffer) {
  const Pixels pixels = buffer.reshape({image.cols, image.rows});
  copy_to_pixels(image, pixels);
  return pixels;
}

void copy_to_pixels(const cv::Mat& image, Pixels pixels) {
  cv::cvtColor(image, pixels.mat(), image.channels() == 3 ? cv::COLOR_RGB2RGBA : cv::COLOR_GRAY2RGBA);
}

cv::Mat to_mat(Pixels pixels, int channels) {
  cv::Mat image;
  if (channels == 3)
    cv::cvtColor(pixels.mat(), image, cv::COLOR_RGBA2RGB);
  else
    cv::extractChannel(pixels.mat(), image, 0);
  return image;
}

}  // namespace augmill
