#include "annotation/raster.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <opencv2/imgproc.hpp>

#include "util/disjoint_sets.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

// The first pixel whose centre is at or past a position.
int first_centre(double position, int length) {
  return static_cast<int>(std::clamp<double>(std::ceil(position - 0.5), 0, length));
}

// By the even-odd rule, from where the edges cross the middle of each row.
void fill_ring(std::span<const Point> ring, Size size, const std::function<void(Rect)>& visit) {
  std::vector<std::pair<int, int>> crossings;
  for (std::size_t index = 0; index < ring.size(); ++index) {
    // From the top, so that both edges of a bridge cross at the very same place.
    const auto [a, b] = std::ranges::minmax(ring[index], ring[(index + 1) % ring.size()], {}, &Point::y);
    for (int y = first_centre(a.y, size.height); y < first_centre(b.y, size.height); ++y)
      crossings.emplace_back(y, first_centre(a.x + (y + 0.5 - a.y) * (b.x - a.x) / (b.y - a.y), size.width));
  }
  std::ranges::sort(crossings);
  for (std::size_t index = 0; index + 1 < crossings.size(); index += 2)
    if (const auto [y, left] = crossings[index]; crossings[index + 1].second > left)
      visit({left, y, crossings[index + 1].second - left, 1});
}

// Pixels of one value, down one column.
struct ColumnRun {
  int x, top, bottom;
  std::uint64_t value;
};

std::vector<ColumnRun> column_runs(const Mask& mask) {
  std::vector<ColumnRun> runs;
  for (int x = 0; x < mask.size.width; ++x)
    for (int y = 0; y < mask.size.height; ++y) {
      const std::uint64_t value = value_at(mask, static_cast<std::size_t>(y) * mask.size.width + x);
      if (!runs.empty() && runs.back().x == x && runs.back().bottom == y && runs.back().value == value)
        ++runs.back().bottom;
      else if (value != 0)
        runs.push_back({x, y, y + 1, value});
    }
  return runs;
}

}  // namespace

void for_each_span(const Region& region, Size size, const std::function<void(Rect)>& visit) {
  std::visit(Overloaded{[&](const Box& box) { fill_ring(corners_of(box), size, visit); },
                        [&](const MultiPolygon& rings) {
                          for (const Ring& ring : rings) fill_ring(ring, size, visit);
                        },
                        [&](const OrientedBox& box) { fill_ring(box, size, visit); },
                        [&](const RleMask& rle) { for_each_stretch(rle, visit); }, [](const Polylines&) {}},
             region);
}

// The rows of the transposed rings are columns.
RleMask rasterized(const MultiPolygon& rings, Size size) {
  std::vector<Rect> stretches;
  for (Ring ring : rings) {
    for (Point& point : ring) std::swap(point.x, point.y);
    fill_ring(ring, {size.height, size.width}, [&](Rect row) { stretches.push_back({row.y, row.x, 1, row.width}); });
  }
  std::ranges::sort(stretches, {}, [](Rect stretch) { return std::pair{stretch.x, stretch.y}; });
  std::vector<Rect> merged;
  for (const Rect stretch : stretches) {
    if (!merged.empty() && merged.back().x == stretch.x && merged.back().bottom() >= stretch.y)
      merged.back() = bounding(merged.back(), stretch);
    else
      merged.push_back(stretch);
  }
  return rle_of(size, merged);
}

// OpenCV's contours pass through the centres of its samples, so those are the corners of our pixels.
MultiPolygon trace_polygons(const RleMask& rle) {
  const Box box = bounds(rle);
  const cv::Point origin{static_cast<int>(box.x), static_cast<int>(box.y)};
  cv::Mat1b corners(static_cast<int>(box.height) + 1, static_cast<int>(box.width) + 1, std::uint8_t{0});
  for_each_stretch(rle, [&](Rect run) { corners(cv::Rect{run.x, run.y, 2, run.height + 1} - origin) = 1; });

  std::vector<std::vector<cv::Point>> contours;
  std::vector<cv::Vec4i> links;  // The next, the previous, the first hole and the exterior of each.
  cv::findContours(corners, contours, links, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE, origin);
  const auto ring_of = [&](int contour) {
    Ring ring;
    for (const cv::Point point : contours[contour]) ring.push_back({1.0 * point.x, 1.0 * point.y});
    return ring;
  };
  MultiPolygon polygons;
  for (int contour = 0; contour < std::ssize(contours); ++contour) {
    if (links[contour][3] >= 0) continue;
    MultiPolygon with_holes{ring_of(contour)};
    for (int hole = links[contour][2]; hole >= 0; hole = links[hole][0]) with_holes.push_back(ring_of(hole));
    polygons.push_back(joined(with_holes));
  }
  return polygons;
}

std::uint64_t value_at(const Mask& mask, std::size_t pixel) {
  std::uint64_t value = 0;
  const int counted = mask.pixel_bytes() / mask.channels * (mask.channels < 3 ? 1 : 3);  // Not alpha.
  for (int byte = 0; byte < counted; ++byte) value = value << 8 | mask.samples[pixel * mask.pixel_bytes() + byte];
  return value;
}

// Joins runs, not pixels, so that the cost does not grow with the number of values, as cv::connectedComponents' would.
void for_each_component(const Mask& mask, const std::function<void(std::uint64_t value, RleMask)>& visit) {
  const std::vector<ColumnRun> runs = column_runs(mask);
  DisjointSets components{runs.size()};
  for (std::size_t left = 0, run = 0; run < runs.size(); ++run) {
    const ColumnRun& own = runs[run];
    while (std::pair{runs[left].x, runs[left].bottom} < std::pair{own.x - 1, own.top}) ++left;
    for (std::size_t other = left; runs[other].x < own.x && runs[other].top <= own.bottom; ++other)
      if (runs[other].value == own.value) components.join(other, run);
  }

  std::map<std::size_t, std::vector<Rect>> stretches;
  for (std::size_t index = 0; const ColumnRun& run : runs)
    stretches[components.find(index++)].push_back({run.x, run.top, 1, run.bottom - run.top});
  for (const auto& [first, of_component] : stretches) visit(runs[first].value, rle_of(mask.size, of_component));
}

}  // namespace augmill
