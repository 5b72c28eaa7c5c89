#include "image/appearance.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace augmill {
namespace {

constexpr int least_contrast = 8;  // In levels. JPEG and a sensor's noise make this much of nothing.
constexpr int clipped_level = 245;

// With JPEG's weights, so that this agrees with a JPEG's own luma. The result is in 1/256 of a level.
std::uint32_t fine_luma(const std::uint8_t* pixel) { return 77U * pixel[0] + 150U * pixel[1] + 29U * pixel[2]; }

// Calls `visit(pixel, weight)` with each reduced pixel along one axis that a cell covers. The weights sum to `length`.
template <class Visit>
void for_each_pixel_of_cell(std::int64_t cell, std::int64_t length, int reduction, const Visit& visit) {
  const std::int64_t pixel_length = std::int64_t{reduction} * Thumbnail::side, from = cell * length, to = from + length;
  for (std::int64_t pixel = from / pixel_length; pixel * pixel_length < to; ++pixel)
    visit(static_cast<int>(pixel),
          static_cast<std::uint32_t>(std::min(to, (pixel + 1) * pixel_length) - std::max(from, pixel * pixel_length)));
}

// Blur takes more from second differences than from first ones, whatever the contrast. The sharpest of 16 parts
// counts, because a sharp subject may have a blurred background.
int measure_sharpness(const cv::Mat1b& gray) {
  constexpr std::size_t parts = 4;
  const std::size_t width = gray.cols - 2, height = gray.rows - 2;
  std::array<std::int64_t, parts * parts> slopes{}, curvatures{};
  for (std::size_t y = 0; y < height; y += 2) {
    const std::uint8_t *above = gray[static_cast<int>(y)], *row = above + gray.step, *below = row + gray.step;
    for (std::size_t part = 0; part < parts; ++part) {
      std::int64_t slope = 0, curvature = 0;
      for (std::size_t x = 1 + part * width / parts; x < 1 + (part + 1) * width / parts; ++x) {
        const auto across = static_cast<std::int16_t>(row[x + 1] - row[x - 1]);
        const auto down = static_cast<std::int16_t>(below[x] - above[x]);
        const auto bend_across = static_cast<std::int16_t>(row[x + 1] + row[x - 1] - 2 * row[x]);
        const auto bend_down = static_cast<std::int16_t>(below[x] + above[x] - 2 * row[x]);
        slope += across * across + down * down;
        curvature += bend_across * bend_across + bend_down * bend_down;
      }
      slopes.at(y * parts / height * parts + part) += slope;
      curvatures.at(y * parts / height * parts + part) += curvature;
    }
  }
  // This keeps the noise of a flat part from counting as detail.
  const std::int64_t least_slope = std::ranges::max(slopes) / 4 + static_cast<std::int64_t>(width * height / 8);
  std::int64_t sharpest = 0;
  for (std::size_t part = 0; part < slopes.size(); ++part)
    sharpest = std::max(sharpest, 100 * curvatures.at(part) / (slopes.at(part) + least_slope));
  return static_cast<int>(std::min<std::int64_t>(sharpest, 255));
}

}  // namespace

int reduction_for(Size original) {
  int reduction = 1;
  while (std::min(original.width, original.height) / reduction >= 320) reduction *= 2;
  return reduction;
}

ReducedImage reduce_to_gray(Pixels pixels, int decoded_reduction, Size original) {
  const int reduction = reduction_for(original), box = reduction / decoded_reduction;
  const auto [width, height] = pixels.size;
  cv::Mat1b gray((height + box - 1) / box, (width + box - 1) / box);
  std::vector<std::uint32_t> sums(box == 1 ? 0 : width);
  for (int y = 0; y < gray.rows; ++y) {
    std::uint8_t* out = gray[y];
    if (box == 1) {
      const std::uint8_t* row = pixels.row(y);
      for (std::ptrdiff_t x = 0; x < width; ++x) out[x] = (fine_luma(row + 4 * x) + 128) >> 8;
      continue;
    }
    const int rows = std::min(box, height - y * box);
    std::ranges::fill(sums, 0);
    for (int from = y * box; from < y * box + rows; ++from) {
      const std::uint8_t* row = pixels.row(from);
      for (std::ptrdiff_t x = 0; x < width; ++x) sums[x] += fine_luma(row + 4 * x);
    }
    for (int x = 0; x < gray.cols; ++x) {
      const int columns = std::min(box, width - x * box);
      std::int64_t sum = 0;
      for (int from = x * box; from < x * box + columns; ++from) sum += sums[from];
      out[x] = (sum / (std::int64_t{rows} * columns) + 128) >> 8;
    }
  }
  return {gray, original, reduction};
}

Thumbnail make_thumbnail(const ReducedImage& image) {
  constexpr int steps = 16;  // Of a level, so that a dim image keeps its detail when it is stretched.
  std::array<int, Thumbnail::area> means{};
  std::vector<std::uint32_t> sums(image.gray.cols);
  for (int y = 0; y < Thumbnail::side; ++y) {
    std::ranges::fill(sums, 0);
    for_each_pixel_of_cell(y, image.original.height, image.reduction, [&](int from, std::uint32_t weight) {
      const std::uint8_t* row = image.gray[from];
      std::uint32_t* sum = sums.data();
      for (std::size_t x = 0, width = sums.size(); x < width; ++x) sum[x] += weight * row[x];
    });
    for (int x = 0; x < Thumbnail::side; ++x) {
      std::int64_t sum = 0;
      for_each_pixel_of_cell(x, image.original.width, image.reduction,
                             [&](int from, std::int64_t weight) { sum += weight * sums[from]; });
      means.at(y * Thumbnail::side + x) = static_cast<int>(sum * steps / image.original.area());
    }
  }
  const auto [low, high] = std::ranges::minmax(means);
  Thumbnail thumbnail{{}, static_cast<std::uint8_t>(low / steps), static_cast<std::uint8_t>(high / steps)};
  if (high - low < least_contrast * steps) return thumbnail;
  thumbnail.cells.reserve(means.size());
  for (const int mean : means) thumbnail.cells.push_back(((mean - low) * 255 + (high - low) / 2) / (high - low));
  return thumbnail;
}

Quality measure_quality(const cv::Mat1b& gray) {
  std::array<std::int64_t, 256> counts{};
  std::uint8_t darkest = 255, brightest = 0;
  std::int64_t total = 0, sum = 0;
  for (int y = 0; y < gray.rows; ++y) {
    const std::uint8_t* row = gray[y];
    for (int x = 0; x < gray.cols; ++x) {
      darkest = std::min(darkest, row[x]);
      brightest = std::max(brightest, row[x]);
    }
    for (int x = y % 4; x < gray.cols; x += 4, ++total) {
      ++counts[row[x]];
      sum += row[x];
    }
  }
  const auto percentile = [&](int percent) {
    std::uint8_t level = 0;
    for (std::int64_t below = counts[0]; below * 100 < total * percent;) below += counts.at(++level);
    return level;
  };
  constexpr int least_side = 16;
  Quality quality{.highlights = percentile(99), .mean = static_cast<std::uint8_t>(sum / total)};
  if (std::min(gray.cols, gray.rows) >= least_side && brightest - darkest >= 4 * least_contrast)
    quality.sharpness = measure_sharpness(gray);
  quality.is_blank = brightest - darkest < least_contrast;
  quality.is_washed_out = percentile(1) >= 110 && quality.mean >= 200;
  quality.is_clipped = percentile(65) >= clipped_level;
  return quality;
}

void confirm_in_color(Quality& quality, Pixels pixels) {
  std::array<std::uint8_t, 3> low{255, 255, 255}, high{};
  std::int64_t partly_clipped = 0, white = 0, border = 0, white_border = 0;
  for (int y = 0; y < pixels.size.height; ++y)
    for (int x = 0; x < pixels.size.width; ++x) {
      const std::uint8_t* pixel = pixels.at(x, y);
      for (std::size_t channel = 0; channel < low.size(); ++channel) {
        low[channel] = std::min(low[channel], pixel[channel]);
        high[channel] = std::max(high[channel], pixel[channel]);
      }
      const auto [least, most] = std::minmax({pixel[0], pixel[1], pixel[2]});
      partly_clipped += most >= clipped_level && most - least >= 24 ? 1 : 0;
      const int is_white = fine_luma(pixel) >= clipped_level * 256 ? 1 : 0;
      white += is_white;
      if (x > 0 && y > 0 && x < pixels.size.width - 1 && y < pixels.size.height - 1) continue;
      ++border;
      white_border += is_white;
    }
  // The pixels may not have been averaged, and so may have more noise than the gray ones.
  for (std::size_t channel = 0; channel < low.size(); ++channel)
    if (high[channel] - low[channel] >= 4 * least_contrast) quality.is_blank = false;
  // Too much light clips the strongest channel of a colour first. A white background clips all three or none, and
  // surrounds its subject.
  const std::int64_t area = pixels.size.area();
  const bool clips_colors = partly_clipped * 8 > area - white;
  const bool is_mostly_white = white * 2 >= area && white_border * 5 < border * 4;
  quality.is_clipped = quality.is_clipped && (clips_colors || is_mostly_white);
}

}  // namespace augmill
