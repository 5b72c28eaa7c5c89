#include "image/reference.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "plan/plan.hpp"

namespace augmill::reference {
namespace {

template <class T>
void add_scaled(std::vector<float>& sums, const T* values, double weight) {
  const auto factor = static_cast<float>(weight);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factor * static_cast<float>(values[i]);
}

std::size_t row_length(const cv::Mat& image) { return static_cast<std::size_t>(image.cols) * image.channels(); }

template <class T>
void resample_as(const cv::Mat& in, const ResizeWeights& across, const ResizeWeights& down, cv::Mat& out) {
  const std::size_t channels = in.channels();
  std::vector<float> row;
  for (int y = 0; y < out.rows; ++y) {
    row.assign(row_length(in), 0);
    for (int tap = 0; tap < down.taps; ++tap) add_scaled(row, in.ptr<T>(down.first[y] + tap), down.of(y)[tap]);
    for (int x = 0; x < out.cols; ++x)
      for (std::size_t c = 0; c < channels; ++c) {
        double sum = 0;
        for (std::size_t at = across.first[x] * channels + c; const double weight : across.of(x)) {
          sum += weight * row[at];
          at += channels;
        }
        out.ptr<T>(y, x)[c] = cv::saturate_cast<T>(sum);
      }
  }
}

template <class T>
void filter_as(const cv::Mat& in, std::span<const double> across, std::span<const double> down, const Fill& fill,
               cv::Mat& out) {
  const int channels = in.channels(), x_radius = static_cast<int>(across.size() / 2);
  const int y_radius = static_cast<int>(down.size() / 2);
  const cv::Mat outside(1, in.cols, in.type(), fill.value);
  std::vector<float> row, padded;
  for (int y = 0; y < in.rows; ++y) {
    row.assign(row_length(in), 0);
    for (int tap = y - y_radius; const double weight : down) {
      const int from = fill_index(tap++, in.rows, fill.mode);
      add_scaled(row, from < 0 ? outside.ptr<T>() : in.ptr<T>(from), weight);
    }
    padded.clear();
    for (int x = -x_radius; x < in.cols + x_radius; ++x) {
      const std::ptrdiff_t from = fill_index(x, in.cols, fill.mode);
      for (int c = 0; c < channels; ++c) padded.push_back(from < 0 ? outside.ptr<T>()[c] : row[from * channels + c]);
    }
    row.assign(row.size(), 0);
    for (std::size_t tap = 0; tap < across.size(); ++tap) add_scaled(row, &padded[tap * channels], across[tap]);
    std::ranges::transform(row, out.ptr<T>(y), [](float sum) { return cv::saturate_cast<T>(sum); });
  }
}

// The two taps of one axis. A point at infinity, or none at all, is far outside.
struct Neighbours {
  Neighbours(double at, int length, Sampling sampling, FillMode mode) {
    constexpr double far = 0x1p52;
    at = std::isnan(at) ? far : std::clamp(at, -far, far);
    const double first = sampling == Sampling::nearest ? std::nearbyint(at) : std::floor(at);
    const auto whole = static_cast<std::int64_t>(first);
    index = {fill_index(whole, length, mode), fill_index(whole + 1, length, mode)};
    weight[1] = sampling == Sampling::nearest ? 0 : at - first;
    weight[0] = 1 - weight[1];
  }
  std::array<int, 2> index{};
  std::array<double, 2> weight{};
};

template <class T>
void sample_as(const cv::Mat& in, const LocateRow& locate, Sampling sampling, const Fill& fill, cv::Mat& out) {
  const int channels = in.channels();
  const cv::Mat outside(1, 1, in.type(), fill.value);
  std::vector<Point> points(out.cols);
  for (int y = 0; y < out.rows; ++y) {
    locate(y, points);
    for (int x = 0; x < out.cols; ++x) {
      const Neighbours across{points[x].x, in.cols, sampling, fill.mode},
          down{points[x].y, in.rows, sampling, fill.mode};
      std::array<double, 4> sum{};
      for (int corner = 0; corner < 4; ++corner) {
        const int column = across.index[corner % 2], row = down.index[corner / 2];
        const double weight = across.weight[corner % 2] * down.weight[corner / 2];
        const T* pixel = column < 0 || row < 0 ? outside.ptr<T>() : in.ptr<T>(row, column);
        for (int c = 0; c < channels && weight != 0; ++c) sum[c] += weight * pixel[c];
      }
      for (int c = 0; c < channels; ++c) out.ptr<T>(y, x)[c] = cv::saturate_cast<T>(sum[c]);
    }
  }
}

}  // namespace

void resample(const cv::Mat& in, const ResizeWeights& across, const ResizeWeights& down, cv::Mat& out) {
  (in.depth() == CV_8U ? resample_as<std::uint8_t> : resample_as<float>)(in, across, down, out);
}

void filter(const cv::Mat& in, std::span<const double> across, std::span<const double> down, const Fill& fill,
            cv::Mat& out) {
  (in.depth() == CV_8U ? filter_as<std::uint8_t> : filter_as<float>)(in, across, down, fill, out);
}

void sample(const cv::Mat& in, const LocateRow& locate, Sampling sampling, const Fill& fill, cv::Mat& out) {
  (in.depth() == CV_8U ? sample_as<std::uint8_t> : sample_as<float>)(in, locate, sampling, fill, out);
}

LocateRow locate_on_index_grid(const Homography& map) {
  return [map](int row, std::span<Point> points) {
    for (double x = 0; Point & point : points) point = map({x++, 1.0 * row});
  };
}

LocateRow locate_by(const Map& map) {
  if (const auto* homography = std::get_if<Homography>(&map)) return locate_on_index_grid(to_index_grid(*homography));
  return [map](int row, std::span<Point> points) {
    row_to_input(map, row, points);
    for (Point& point : points) point = {point.x - 0.5, point.y - 0.5};
  };
}

}  // namespace augmill::reference
