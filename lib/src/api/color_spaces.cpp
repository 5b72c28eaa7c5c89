#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "api/arguments.hpp"
#include "augmill/image.hpp"
#include "plan/colors.hpp"

namespace augmill {
namespace {

template <class T>
cv::Mat weighted_gray(const cv::Mat& image) {
  cv::Mat_<T> gray(image.size());
  for (int y = 0; y < gray.rows; ++y)
    for (int x = 0; x < gray.cols; ++x) {
      const T* rgb = image.ptr<T>(y, x);
      gray(y, x) = cv::saturate_cast<T>(gray_weights[0] * rgb[0] + gray_weights[1] * rgb[1] + gray_weights[2] * rgb[2]);
    }
  return gray;
}

cv::Mat each_pixel(const cv::Mat& image, cv::Vec3d (*convert)(double, double, double)) {
  require_image(image);
  require_argument(image.type() == CV_32FC3, "HSV needs a float32 image of 3 channels");
  cv::Mat3f result = image.clone();
  for (cv::Vec3f& pixel : result) pixel = convert(pixel[0], pixel[1], pixel[2]);
  return result;
}

cv::Vec3d pixel_to_hsv(double r, double g, double b) {
  const double value = std::max({r, g, b}), chroma = value - std::min({r, g, b});
  if (chroma == 0) return {0, 0, value};
  double sixths = (r - g) / chroma + 4;
  if (value == g) sixths = (b - r) / chroma + 2;
  if (value == r) sixths = (g - b) / chroma + (g < b ? 6 : 0);
  return {sixths / 6, value > 0 ? chroma / value : 0, value};
}

cv::Vec3d pixel_to_rgb(double hue, double saturation, double value) {
  const auto channel = [&](double sixths_behind) {
    const double k = std::fmod(sixths_behind + 6 * (hue - std::floor(hue)), 6);
    return value * (1 - saturation * std::clamp(std::min(k, 4 - k), 0.0, 1.0));
  };
  return {channel(5), channel(3), channel(1)};
}

}  // namespace

cv::Mat rgb_to_grayscale(const cv::Mat& image) {
  require_image(image);
  if (image.channels() >= 3)
    return (image.depth() == CV_8U ? weighted_gray<std::uint8_t> : weighted_gray<float>)(image);
  cv::Mat gray;
  cv::extractChannel(image, gray, 0);
  return gray;
}

cv::Mat rgb_to_hsv(const cv::Mat& image) { return each_pixel(image, pixel_to_hsv); }

cv::Mat hsv_to_rgb(const cv::Mat& image) { return each_pixel(image, pixel_to_rgb); }

}  // namespace augmill
