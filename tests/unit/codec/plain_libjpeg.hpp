#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

#include "util/bytes.hpp"

// Test files and their right pixels, from libjpeg called in the textbook way.

namespace plain {

enum class Scans : std::uint8_t { one, one_per_component, progressive };

struct Coding {
  std::array<int, 3> sampling{0x22, 0x11, 0x11};  // Horizontal and vertical factors, as in a frame header.
  Scans scans = Scans::one;
  int quality = 90;
  int restart_interval = 0;
  bool optimized_tables = false;
  bool arithmetic = false;
};

// Noise, since smooth images hide a shift; with flat patches, since they take the short codes.
cv::Mat noise(cv::Size size, int channels, std::uint64_t seed = 1);

augmill::Bytes encode(const cv::Mat& image, const Coding& coding = {});
cv::Mat decode(const augmill::Bytes& file, int channels = 3, int scale_num = 8);

bool same(const cv::Mat& a, const cv::Mat& b);

}  // namespace plain
