#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <opencv2/core.hpp>

#include "augmill/options.hpp"

// The definitions, slowly: one sum in double for each value, with OpenCV's idea of a border. No library code.
namespace formulas {

using augmill::FillMode;
using augmill::Interpolation;

struct Continued {
  cv::Mat image;
  FillMode mode = FillMode::constant;
  cv::Scalar fill;

  double operator()(int x, int y, int channel) const {
    constexpr std::array borders{cv::BORDER_CONSTANT, cv::BORDER_REPLICATE, cv::BORDER_WRAP, cv::BORDER_REFLECT_101,
                                 cv::BORDER_REFLECT};
    x = cv::borderInterpolate(x, image.cols, borders.at(static_cast<std::size_t>(mode)));
    y = cv::borderInterpolate(y, image.rows, borders.at(static_cast<std::size_t>(mode)));
    if (x < 0 || y < 0) return fill[channel];
    return image.depth() == CV_8U ? 1.0 * image.ptr<uchar>(y, x)[channel] : image.ptr<float>(y, x)[channel];
  }
};

inline cv::Mat tabulate(cv::Size size, int channels, const std::function<double(int x, int y, int channel)>& value) {
  cv::Mat result(size, CV_64FC(channels));
  for (int y = 0; y < size.height; ++y)
    for (int x = 0; x < size.width; ++x)
      for (int c = 0; c < channels; ++c) result.ptr<double>(y, x)[c] = value(x, y, c);
  return result;
}

inline cv::Mat warped(const Continued& input, cv::Size size, const std::function<cv::Point2d(double, double)>& source) {
  return tabulate(size, input.image.channels(), [&](int x, int y, int c) {
    const cv::Point2d at = source(x, y);
    double sum = 0;
    for (const int j : {cvFloor(at.y), cvFloor(at.y) + 1})
      for (const int i : {cvFloor(at.x), cvFloor(at.x) + 1})
        sum += (1 - std::abs(at.x - i)) * (1 - std::abs(at.y - j)) * input(i, j, c);
    return sum;
  });
}

inline cv::Mat blurred(const Continued& input, double sigma_x, double sigma_y) {
  return tabulate(input.image.size(), input.image.channels(), [&](int x, int y, int c) {
    double sum = 0, total = 0;
    for (int dy = -cvCeil(3 * sigma_y); dy <= cvCeil(3 * sigma_y); ++dy)
      for (int dx = -cvCeil(3 * sigma_x); dx <= cvCeil(3 * sigma_x); ++dx) {
        const double weight = std::exp(-dx * dx / (2 * sigma_x * sigma_x) - dy * dy / (2 * sigma_y * sigma_y));
        sum += weight * input(x + dx, y + dy, c);
        total += weight;
      }
    return sum / total;
  });
}

inline double resize_kernel(Interpolation kernel, bool antialias, double t) {
  t = std::abs(t);
  const auto sinc = [](double u) { return u == 0 ? 1 : std::sin(std::numbers::pi * u) / (std::numbers::pi * u); };
  const double a = antialias ? -0.5 : -0.75, lobes = kernel == Interpolation::lanczos3 ? 3 : 5;
  if (kernel == Interpolation::bilinear) return t < 1 ? 1 - t : 0;
  if (kernel != Interpolation::bicubic) return t < lobes ? sinc(t) * sinc(t / lobes) : 0;
  if (t <= 1) return (a + 2) * t * t * t - (a + 3) * t * t + 1;
  return t < 2 ? a * t * t * t - 5 * a * t * t + 8 * a * t - 4 * a : 0;
}

// The dense matrix that takes a row of `from` pixels to one of `to`.
inline cv::Mat1d resize_matrix(int from, int to, Interpolation kernel, bool antialias) {
  cv::Mat1d matrix(to, from, 0.0);
  const double step = 1.0 * from / to, width = antialias && step > 1 ? step : 1;
  for (int out = 0; out < to; ++out) {
    for (int in = antialias ? 0 : -6; in < (antialias ? from : from + 6); ++in)
      matrix(out, std::clamp(in, 0, from - 1)) +=
          resize_kernel(kernel, antialias, (in + 0.5 - (out + 0.5) * step) / width);
    matrix.row(out) /= cv::sum(matrix.row(out))[0];
  }
  return matrix;
}

inline cv::Mat resized(const cv::Mat& image, cv::Size size, Interpolation kernel, bool antialias) {
  std::vector<cv::Mat> planes;
  cv::split(image, planes);
  for (cv::Mat& plane : planes) {
    plane = resize_matrix(image.rows, size.height, kernel, antialias) * cv::Mat1d(plane) *
            resize_matrix(image.cols, size.width, kernel, antialias).t();
    if (image.depth() == CV_8U) plane = cv::max(cv::Mat(cv::min(plane, 255)), 0);
  }
  cv::Mat result;
  cv::merge(planes, result);
  return result;
}

}  // namespace formulas
