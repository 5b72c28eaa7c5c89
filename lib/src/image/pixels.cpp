#include "image/pixels.hpp"

#include <opencv2/core.hpp>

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

// cv::mixChannels rather than cv::cvtColor, which would start OpenCV's threads.
Pixels to_pixels(const cv::Mat& picture, PixelBuffer& buffer) {
  const Pixels pixels = buffer.reshape({picture.cols, picture.rows});
  const int step = picture.channels() == 3 ? 1 : 0;
  const std::array from_to{0, 0, step, 1, 2 * step, 2, -1, 3};
  cv::Mat target = pixels.mat();
  cv::mixChannels(&picture, 1, &target, 1, from_to.data(), 4);
  return pixels;
}

cv::Mat to_mat(Pixels pixels, int channels) {
  const std::array from_to{0, 0, 1, 1, 2, 2};
  const cv::Mat source = pixels.mat();
  cv::Mat picture(source.size(), CV_8UC(channels));
  cv::mixChannels(&source, 1, &picture, 1, from_to.data(), channels);
  return picture;
}

}  // namespace augmill
