#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <opencv2/core/mat.hpp>
#include <utility>

#include "augmill/inspect.hpp"
#include "plan/geometry.hpp"

namespace augmill {

// Counts of points in the unit square.
struct Histogram2D {
  static constexpr int bins = 40;
  std::array<std::array<std::int64_t, bins>, bins> counts{};  // By row.
  std::int64_t total = 0;

  void add(Point point);
};

// What the charts show besides the classes. Its size does not grow with the number of objects.
struct Distributions {
  std::map<std::pair<int, int>, std::int64_t> image_sizes;  // By width and height.
  Histogram2D box_sizes, box_centres;

  // In fractions of its image.
  void add(const Box& box);
};

// 1, 2 or 5 times a power of ten, such that at most five of them reach `most`.
double tick_for(double most);

// An RGB image. There is at least one image size. `counts_images` says what a class is a count of.
cv::Mat3b draw_charts(const Inspection& inspection, const Distributions& distributions, bool counts_images);

}  // namespace augmill
