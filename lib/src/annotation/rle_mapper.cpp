#include "annotation/rle_mapper.hpp"

#include <algorithm>
#include <limits>

namespace augmill {
namespace {

constexpr int block_side = 32;

// Of no size if all of `output` is fill.
Rect sources_of(Rect output, const PixelMap& map, int input_width) {
  int left = std::numeric_limits<int>::max(), top = left, right = 0, bottom = 0;
  for (int y = output.y; y < output.bottom(); ++y)
    for (const int source :
         std::span{map.sources}.subspan(std::size_t{1} * y * map.size.width + output.x, output.width)) {
      if (source == PixelMap::fill) continue;
      const int row = source / input_width, column = source % input_width;
      left = std::min(left, column);
      top = std::min(top, row);
      right = std::max(right, column + 1);
      bottom = std::max(bottom, row + 1);
    }
  return right == 0 ? Rect{} : Rect{left, top, right - left, bottom - top};
}

bool overlap(Rect a, Rect b) { return a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom(); }

}  // namespace

RleMapper::RleMapper(const TransformChain& chain)
    : map_(pixel_map(chain, Borders::fill)), input_width_(chain.from.width) {
  const auto [width, height] = map_.size;
  for (int y = 0; y < height; y += block_side)
    for (int x = 0; x < width; x += block_side) {
      const Rect output{x, y, std::min(block_side, width - x), std::min(block_side, height - y)};
      if (const Rect input = sources_of(output, map_, input_width_); input.width > 0)
        blocks_.push_back({output, input});
    }
}

Rect RleMapper::window_showing(Rect input) const {
  Rect window;
  for (const Block& block : blocks_)
    if (overlap(block.input, input)) window = window.width == 0 ? block.output : bounding(window, block.output);
  return window;
}

RleMask RleMapper::operator()(const RleMask& rle) const {
  const Rect from = pixel_bounds(rle), to = window_showing(from);
  const std::vector<std::uint8_t> inside = unpacked(cropped(rle, from));
  const auto shows_it = [&](int x, int y) {
    const int source = map_.sources[std::size_t{1} * y * map_.size.width + x];
    if (source == PixelMap::fill) return false;
    const int row = source / input_width_ - from.y, column = source % input_width_ - from.x;
    return row >= 0 && row < from.height && column >= 0 && column < from.width &&
           inside[row * from.width + column] != 0;
  };

  std::vector<Rect> stretches;
  for (int x = to.x; x < to.right(); ++x)
    for (int y = to.y; y < to.bottom(); ++y) {
      const int top = y;
      while (y < to.bottom() && shows_it(x, y)) ++y;
      if (y > top) stretches.push_back({x, top, 1, y - top});
    }
  return rle_of(map_.size, stretches);
}

}  // namespace augmill
