#include "annotation/rle_mask.hpp"

#include <algorithm>

namespace augmill {

void for_each_stretch(const RleMask& rle, const std::function<void(Rect)>& visit) {
  const int height = rle.size.height;
  std::int64_t at = 0;
  for (std::size_t run = 0; run < rle.runs.size(); ++run) {
    const std::int64_t end = at + rle.runs[run];
    while (run % 2 == 1 && at < end) {
      const int x = static_cast<int>(at / height), y = static_cast<int>(at % height);
      const int count = static_cast<int>(std::min<std::int64_t>(end - at, height - y));
      visit(Rect{x, y, 1, count});
      at += count;
    }
    at = end;
  }
}

RleMask rle_of(Size size, std::span<const Rect> stretches) {
  RleMask rle{.size = size};
  std::int64_t done = 0;
  for (const Rect stretch : stretches) {
    const std::int64_t start = std::int64_t{stretch.x} * size.height + stretch.y;
    if (start > done || rle.runs.empty())
      rle.runs.insert(rle.runs.end(), {static_cast<std::uint32_t>(start - done), 0});
    rle.runs.back() += stretch.height;
    done = start + stretch.height;
  }
  if (done < size.area()) rle.runs.push_back(size.area() - done);
  return rle;
}

RleMask cropped(const RleMask& rle, Rect rect) {
  std::vector<Rect> kept;
  for_each_stretch(rle, [&](Rect stretch) {
    const int top = std::max(stretch.y, rect.y), bottom = std::min(stretch.bottom(), rect.bottom());
    if (stretch.x >= rect.x && stretch.x < rect.right() && top < bottom)
      kept.push_back({stretch.x - rect.x, top - rect.y, 1, bottom - top});
  });
  return rle_of(rect.size(), kept);
}

std::int64_t area(const RleMask& rle) {
  std::int64_t sum = 0;
  for (std::size_t run = 1; run < rle.runs.size(); run += 2) sum += rle.runs[run];
  return sum;
}

Rect pixel_bounds(const RleMask& rle) {
  Rect all;
  for_each_stretch(rle, [&](Rect stretch) { all = all.width == 0 ? stretch : bounding(all, stretch); });
  return all;
}

std::vector<std::uint8_t> unpacked(const RleMask& rle) {
  std::vector<std::uint8_t> pixels(rle.size.area());
  for_each_stretch(rle, [&](Rect stretch) {
    for (int y = stretch.y; y < stretch.bottom(); ++y) pixels[y * rle.size.width + stretch.x] = 1;
  });
  return pixels;
}

// The stride is no whole number, so that the points do not line up in rows.
double fraction_where(const RleMask& rle, const std::function<bool(Point)>& holds) {
  const double stride = std::max(1.0, static_cast<double>(area(rle)) / 400.618);
  double next = stride / 2, tried = 0, found = 0;
  for_each_stretch(rle, [&](Rect stretch) {
    for (; next < stretch.height; next += stride, ++tried) found += holds({stretch.x + 0.5, stretch.y + next}) ? 1 : 0;
    next -= stretch.height;
  });
  return std::max(0.5, found) / std::max(1.0, tried);
}

}  // namespace augmill
