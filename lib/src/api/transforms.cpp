#include <algorithm>
#include <cmath>

#include "api/arguments.hpp"
#include "augmill/image.hpp"
#include "image/reference.hpp"

namespace augmill {
namespace {

cv::Mat sampled(const cv::Mat& image, cv::Size size, const reference::LocateRow& locate, const WarpOptions& options,
                FillMode usual_fill = FillMode::constant) {
  require_image(image);
  cv::Mat result(size, image.type());
  reference::sample(image, locate, options.sampling, {options.fill_mode.value_or(usual_fill), options.fill_value},
                    result);
  return result;
}

std::array<Point, 4> to_points(const Quad& quad) {
  std::array<Point, 4> points{};
  std::ranges::transform(quad, points.begin(), [](cv::Point2d p) { return Point{p.x, p.y}; });
  return points;
}

std::vector<double> blur_taps(double sigma, int count) {
  require_argument(sigma >= 0 && sigma <= 1e5, "sigma must be from 0 to 100000");
  require_argument(count == 0 || count % 2 == 1, "a side of the kernel must be odd, or 0");
  return gaussian_taps(sigma, count);
}

}  // namespace

cv::Mat resize(const cv::Mat& image, cv::Size size, Interpolation interpolation, bool antialias) {
  require_image(image);
  require_argument(size.width > 0 && size.height > 0, "the size must be at least 1x1");
  const auto axis = [&](int from, int to) {
    return resize_weights({0, 1.0 * from, from, to}, interpolation, antialias);
  };
  cv::Mat result(size, image.type());
  reference::resample(image, axis(image.cols, size.width), axis(image.rows, size.height), result);
  return result;
}

cv::Mat affine_transform(const cv::Mat& image, const Transform& output_to_input, const WarpOptions& options) {
  require_argument(std::ranges::all_of(output_to_input, [](double entry) { return std::isfinite(entry); }),
                   "the transform must be finite");
  Homography map;
  std::ranges::copy(output_to_input, map.m.begin());
  return sampled(image, image.size(), reference::locate_on_index_grid(map), options);
}

Transform compute_homography(const Quad& start, const Quad& end) {
  const auto map = Homography::between(to_points(end), to_points(start));
  require_argument(map && map->m[8] == 1,
                   "no transform maps the start points to the end points; three of them may lie on one line");
  Transform transform{};
  std::copy_n(map->m.begin(), transform.size(), transform.begin());
  return transform;
}

cv::Mat perspective_transform(const cv::Mat& image, const Quad& start, const Quad& end, const WarpOptions& options) {
  return affine_transform(image, compute_homography(start, end), options);
}

cv::Mat map_coordinates(const cv::Mat& image, const cv::Mat& x, const cv::Mat& y, const WarpOptions& options) {
  require_argument(!x.empty() && x.dims == 2 && x.size == y.size && x.type() == y.type() &&
                       (x.type() == CV_32FC1 || x.type() == CV_64FC1),
                   "x and y must have the same size and the same type, float32 or float64");
  const auto locate = [&](int row, std::span<Point> points) {
    const cv::Mat1d xs = x.row(row), ys = y.row(row);
    for (int column = 0; column < x.cols; ++column) points[column] = {xs(column), ys(column)};
  };
  return sampled(image, x.size(), locate, options);
}

cv::Mat gaussian_blur(const cv::Mat& image, double sigma_x, double sigma_y, cv::Size kernel_size, FillMode fill_mode) {
  require_image(image);
  cv::Mat result(image.size(), image.type());
  reference::filter(image, blur_taps(sigma_x, kernel_size.width), blur_taps(sigma_y, kernel_size.height), {fill_mode},
                    result);
  return result;
}

cv::Mat elastic_transform(const cv::Mat& image, double alpha, double sigma, std::uint64_t seed,
                          const WarpOptions& options) {
  require_argument(std::isfinite(alpha) && std::isfinite(sigma) && sigma >= 0.5,
                   "alpha must be finite, and sigma at least 0.5");
  return sampled(image, image.size(), reference::locate_by(ElasticMap{RandomKey{seed}, alpha, sigma}), options,
                 FillMode::reflect);
}

}  // namespace augmill
