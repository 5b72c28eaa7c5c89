#pragma once

#include <opencv2/core.hpp>

// Noise, because a smooth image hides a shift of one pixel.
inline cv::Mat noise_image(cv::Size size, int type = CV_8UC3) {
  cv::Mat image(size, type);
  cv::RNG{static_cast<std::uint64_t>(size.area() + type)}.fill(image, cv::RNG::UNIFORM, 0, 256);
  return image;
}

inline double largest_difference(const cv::Mat& a, const cv::Mat& b) {
  cv::Mat first, second;
  a.convertTo(first, CV_64F);
  b.convertTo(second, CV_64F);
  return cv::norm(first, second, cv::NORM_INF);
}
