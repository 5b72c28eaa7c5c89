#include "pipeline/tiles.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "augmill/error.hpp"

namespace augmill {
namespace {

std::vector<int> tile_starts(int length, int tile, int overlap) {
  std::vector<int> starts;
  for (int start = 0; start < length - tile; start += tile - overlap) starts.push_back(start);
  starts.push_back(std::max(0, length - tile));
  return starts;
}

}  // namespace

std::vector<Rect> tiles_of(Size image, const TileRules& rules) {
  if (rules.overlap < 0 || rules.overlap >= std::min(rules.width, rules.height))
    throw UsageError{"the overlap of tiles must be 0 or more, and less than their width and height"};
  const std::vector<int> columns = tile_starts(image.width, rules.width, rules.overlap);
  const std::vector<int> rows = tile_starts(image.height, rules.height, rules.overlap);
  if (columns.size() * rows.size() > max_tiles_of_image)
    throw InputError{fmt::format("the image would have {} tiles, and the limit is {}", columns.size() * rows.size(),
                                 max_tiles_of_image)};
  std::vector<Rect> tiles;
  for (const int y : rows)
    for (const int x : columns)
      tiles.push_back({x, y, std::min(rules.width, image.width), std::min(rules.height, image.height)});
  return tiles;
}

}  // namespace augmill
