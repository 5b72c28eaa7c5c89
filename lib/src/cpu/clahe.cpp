// Gives the intensities of cv::CLAHE on x86-64. That is not called, because on Arm it gives other bytes.

#include <algorithm>
#include <cmath>

#include "cpu/effects.hpp"
#include "cpu/kernels/cielab.hpp"

namespace augmill::cpu {
namespace {

using TileCounts = std::array<int, 256>;

// Unless the tiles fit both ways, the image is mirrored outward both ways, even the one in which they do fit.
Size tile_size(const cv::Mat& image, Size tiles) {
  const int extra = image.cols % tiles.width == 0 && image.rows % tiles.height == 0 ? 0 : 1;
  return {image.cols / tiles.width + extra, image.rows / tiles.height + extra};
}

// Cuts each count down to `limit`, and deals what was cut evenly over the intensities.
void clip_counts(TileCounts& counts, int limit) {
  int cut = 0;
  for (const int count : counts) cut += std::max(count - limit, 0);
  for (int& count : counts) count = std::min(count, limit) + cut / 256;
  const int left = cut % 256;
  for (int i = 0; i < left; ++i) ++counts[i * (256 / left)];
}

Lookup::Table tile_curve(TileCounts counts, double clip_limit, Size tile) {
  const auto area = static_cast<double>(tile.area());
  clip_counts(counts, std::max(static_cast<int>(clip_limit * area / 256), 1));
  const float scale = 255 / static_cast<float>(area);
  Lookup::Table curve{};
  int below = 0;
  for (int intensity = 0; intensity < 256; ++intensity) {
    below += counts[intensity];
    curve[intensity] = cv::saturate_cast<std::uint8_t>(static_cast<float>(below) * scale);
  }
  return curve;
}

// Of the first channel, row of tiles by row of tiles.
std::vector<Lookup::Table> tile_curves(const cv::Mat& image, const Clahe& effect, Size tile) {
  std::vector<std::ptrdiff_t> offsets(static_cast<std::size_t>(effect.tiles.width) * tile.width);
  for (int x = 0; x < std::ssize(offsets); ++x)
    offsets[x] = fill_index(x, image.cols, FillMode::mirror) * image.channels();

  std::vector<Lookup::Table> curves;
  for (int band = 0; band < effect.tiles.height; ++band) {
    std::vector<TileCounts> counts(effect.tiles.width);
    for (int y = band * tile.height; y < (band + 1) * tile.height; ++y) {
      const std::uint8_t* row = image.ptr(fill_index(y, image.rows, FillMode::mirror));
      const std::ptrdiff_t* offset = offsets.data();
      for (TileCounts& one : counts)
        for (int x = 0; x < tile.width; ++x) ++one[row[*offset++]];
    }
    for (const TileCounts& one : counts) curves.push_back(tile_curve(one, effect.clip_limit, tile));
  }
  return curves;
}

// The two tiles along one axis whose centres a pixel lies between.
struct TilePair {
  int first, second;
  float fraction;  // Of the second.

  TilePair(int at, int tile_length, int tiles) {
    const float position = static_cast<float>(at) * (1 / static_cast<float>(tile_length)) - 0.5F;
    const int before = static_cast<int>(std::floor(position));
    first = std::max(before, 0);
    second = std::min(before + 1, tiles - 1);
    fraction = position - static_cast<float>(before);
  }

  [[nodiscard]] float blend(float of_first, float of_second) const {
    return of_first * (1 - fraction) + of_second * fraction;
  }
};

void equalize_first_channel(const Clahe& effect, cv::Mat& image) {
  const Size tile = tile_size(image, effect.tiles);
  const std::vector<Lookup::Table> curves = tile_curves(image, effect, tile);
  std::vector<TilePair> columns;
  columns.reserve(image.cols);
  for (int x = 0; x < image.cols; ++x) columns.emplace_back(x, tile.width, effect.tiles.width);

  const int channels = image.channels();
  for (int y = 0; y < image.rows; ++y) {
    const TilePair down{y, tile.height, effect.tiles.height};
    const Lookup::Table* upper = &curves[down.first * effect.tiles.width];
    const Lookup::Table* lower = &curves[down.second * effect.tiles.width];
    std::uint8_t* intensity = image.ptr(y);
    for (const TilePair& across : columns) {
      const auto along = [&](const Lookup::Table* band) {
        return across.blend(band[across.first][*intensity], band[across.second][*intensity]);
      };
      *intensity = cv::saturate_cast<std::uint8_t>(down.blend(along(upper), along(lower)));
      intensity += channels;
    }
  }
}

}  // namespace

void apply_effect(const Clahe& effect, const Canvas& canvas) {
  if (canvas.channels == 3) {
    const auto [width, height] = canvas.in.size;
    PixelBuffer memory;
    const Pixels lab = memory.reshape(canvas.in.size);
    for (int y = 0; y < height; ++y) kernels::rgb_to_lab(canvas.in.row(y), width, lab.row(y));
    cv::Mat lightness_first = lab.mat();
    equalize_first_channel(effect, lightness_first);
    for (int y = 0; y < height; ++y) kernels::lab_to_rgb(lab.row(y), width, canvas.out.row(y));
  } else {
    cv::Mat gray = to_mat(canvas.in, 1);
    equalize_first_channel(effect, gray);
    copy_to_pixels(gray, canvas.out);
  }
}

}  // namespace augmill::cpu
