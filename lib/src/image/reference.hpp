#pragma once

#include <functional>
#include <opencv2/core/mat.hpp>
#include <span>

#include "augmill/options.hpp"
#include "plan/maps.hpp"
#include "plan/weights.hpp"

// The formulas in plain floating point, for 8-bit and float32 images of 1 to 4 channels. They serve the public API,
// take what is too long or too large for the vector kernels, and are those kernels' yardstick.
// `out` has its size already, and the type of `in`.

namespace augmill::reference {

struct Fill {
  FillMode mode = FillMode::constant;
  cv::Scalar value;
};

void resample(const cv::Mat& in, const ResizeWeights& across, const ResizeWeights& down, cv::Mat& out);

void filter(const cv::Mat& in, std::span<const double> across, std::span<const double> down, const Fill& fill,
            cv::Mat& out);

// Says where the pixels of one row read, with pixel centres on whole numbers.
using LocateRow = std::function<void(int row, std::span<Point> points)>;
LocateRow locate_by(const Map& map);
LocateRow locate_on_index_grid(const Homography& map);

void sample(const cv::Mat& in, const LocateRow& locate, Sampling sampling, const Fill& fill, cv::Mat& out);

}  // namespace augmill::reference
