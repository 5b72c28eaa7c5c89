#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "augmill/options.hpp"

/// These functions each apply one operation, with the same formula as a recipe's step, in plain floating point.
///
/// An image is 8-bit or float32, with 1 to 4 channels in RGB order. The result is new and of the same depth: 8-bit
/// results are rounded and clipped, float results are neither. Pixel centres are on whole numbers, and y points down.
/// A wrong argument throws UsageError.

namespace augmill {

struct WarpOptions {
  Sampling sampling = Sampling::bilinear;
  std::optional<FillMode> fill_mode;  ///< The default is `reflect` for elastic_transform, and otherwise `constant`.
  cv::Scalar fill_value;              ///< One value per channel, on the image's scale, such as `cv::Scalar::all(114)`.
};

/// `{a0, a1, a2, b0, b1, b2, c0, c1}`: output pixel (x, y) shows the input at
/// `((a0 x + a1 y + a2) / k, (b0 x + b1 y + b2) / k)`, where `k = c0 x + c1 y + 1`.
using Transform = std::array<double, 8>;
using Quad = std::array<cv::Point2d, 4>;

/// Returns one channel, 0.2989 R + 0.587 G + 0.114 B. Alpha is dropped, and a gray image is unchanged.
cv::Mat rgb_to_grayscale(const cv::Mat& image);

/// Both conversions take float32 images of three channels. Every channel, including hue, runs from 0 to 1.
cv::Mat rgb_to_hsv(const cv::Mat& image);
cv::Mat hsv_to_rgb(const cv::Mat& image);

cv::Mat resize(const cv::Mat& image, cv::Size size, Interpolation interpolation = Interpolation::bilinear,
               bool antialias = true);

cv::Mat affine_transform(const cv::Mat& image, const Transform& output_to_input, const WarpOptions& options = {});

/// Returns the Transform that moves the content at each start point to its end point.
Transform compute_homography(const Quad& start, const Quad& end);

cv::Mat perspective_transform(const cv::Mat& image, const Quad& start, const Quad& end,
                              const WarpOptions& options = {});

/// Samples the image at the coordinates in `x` and `y`, which are float32 or float64 matrices of the result's size.
/// Sampling::nearest is SciPy's order 0, and Sampling::bilinear its order 1.
cv::Mat map_coordinates(const cv::Mat& image, const cv::Mat& x, const cv::Mat& y, const WarpOptions& options = {});

/// Blurs the image. Each side of the kernel is odd, or 0 for `2 * ceil(3 * sigma) + 1`. A constant fill is black.
cv::Mat gaussian_blur(const cv::Mat& image, double sigma_x, double sigma_y, cv::Size kernel_size = {},
                      FillMode fill_mode = FillMode::mirror);

/// Moves each pixel by a smooth field that depends on `seed` alone. `sigma` is at least 0.5.
cv::Mat elastic_transform(const cv::Mat& image, double alpha, double sigma, std::uint64_t seed,
                          const WarpOptions& options = {});

}  // namespace augmill
