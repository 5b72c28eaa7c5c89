#include "cpu/kernels/separable.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/stages.hpp"
#include "image/reference.hpp"
#include "plan/weights.hpp"

// Resizes and blurs make each row in two passes, first down the columns and then along the row, so that nothing but
// one 16-bit row lies between them.

namespace augmill::cpu {
namespace {

// Each tap rounds to 1/128 or 1/32 of a level. Past this many, those errors could add up to a whole level.
constexpr std::size_t most_fixed_point_taps = 64;

// Rounds the running total rather than each weight, so that they sum to `one` and a flat image stays as it is.
void quantise(std::span<const double> weights, int one, std::int16_t* out) {
  double total = 0;
  for (int before = 0; const double weight : weights) {
    total += weight;
    const int after = cvRound(total * one);
    *out++ = static_cast<std::int16_t>(std::min(after - before, 32767));
    before = after;
  }
}

std::vector<std::int16_t> wide_row(int width) {
  return std::vector<std::int16_t>(std::size_t{4} * width + PixelBuffer::slack);
}

void pick_pixels(const ResizeWeights& across, const ResizeWeights& down, Pixels in, Pixels out) {
  for (int y = 0; y < out.size.height; ++y)
    for (int x = 0; x < out.size.width; ++x) std::memcpy(out.at(x, y), in.at(across.first[x], down.first[y]), 4);
}

}  // namespace

void resample(const Resample& stage, Pixels in, Pixels out) {
  const auto& [source, size, kernel, antialias] = stage;
  ResizeWeights across = resize_weights({source.x, source.width, in.size.width, size.width}, kernel, antialias);
  const ResizeWeights down = resize_weights({source.y, source.height, in.size.height, size.height}, kernel, antialias);
  if (kernel == Interpolation::nearest) {
    pick_pixels(across, down, in, out);
    return;
  }
  if (std::cmp_greater(std::max(across.taps, down.taps), most_fixed_point_taps)) {
    cv::Mat target = out.mat();
    reference::resample(in.mat(), across, down, target);
    return;
  }

  constexpr int one = 1 << 14;  // Not 2^15: a sharpening kernel has weights above 1, and overshoots.
  const int pairs = (across.taps + 1) / 2;
  across.first.resize((size.width + kernels::resample_group - 1) / kernels::resample_group * kernels::resample_group,
                      across.first.back());
  std::vector<std::int16_t> row_weights(across.first.size() * pairs * 8);
  std::array<std::int16_t, most_fixed_point_taps> weights{};
  for (std::size_t x = 0; std::cmp_less(x, size.width); ++x) {
    quantise(across.of(x), one, weights.data());
    for (int tap = 0; tap < across.taps; ++tap)
      std::fill_n(&row_weights[kernels::resample_weight_at(x, tap, pairs)], 4, weights[tap]);
  }

  // Only the columns that some tap reaches are blended.
  const int left = across.first.front(), used = across.first.back() + across.taps - left;
  for (int& first : across.first) first -= left;
  std::vector<std::int16_t> blended = wide_row(used);
  std::vector<const std::uint8_t*> rows(down.taps);
  for (int y = 0, fetched = down.first.front(); y < size.height; ++y) {
    fetched = std::max(fetched, down.first[y]);
    // A cached image comes from main memory, and the processor does not foresee the jump from row to row.
    for (; fetched < std::min(down.first[y] + down.taps + 2, in.size.height); ++fetched)
      for (int x = 0; x < used; x += 16) __builtin_prefetch(in.at(left + x, fetched));
    quantise(down.of(y), one, weights.data());
    for (int tap = 0; tap < down.taps; ++tap) rows[tap] = in.at(left, down.first[y] + tap);
    kernels::blend_rows(rows, weights.data(), used, blended.data());
    kernels::resample_row(blended.data(), across.first, row_weights.data(), pairs, out.row(y));
  }
}

void filter(const SeparableFilter& stage, Pixels in, Pixels out) {
  const auto [width, height] = in.size;
  const auto& [mode, color] = stage.border;
  if (std::max(stage.x.size(), stage.y.size()) > most_fixed_point_taps) {
    cv::Mat target = out.mat();
    reference::filter(in.mat(), stage.x, stage.y, {mode, to_scalar(color)}, target);
    return;
  }

  std::vector<std::int16_t> across(stage.x.size()), down(stage.y.size());
  quantise(stage.x, 1 << 15, across.data());
  quantise(stage.y, 1 << 15, down.data());
  const int x_radius = static_cast<int>(across.size() / 2), y_radius = static_cast<int>(down.size() / 2);

  PixelBuffer fill_memory;
  const Pixels fill_row = fill_memory.reshape({width, 1});
  if (mode == FillMode::constant) fill_row.mat() = to_scalar(color);
  const cv::Vec4s fill_pixel = to_scalar(color) * 128;

  std::vector<std::int16_t> blended = wide_row(width + 2 * x_radius);
  const auto column = [&](int x) { return &blended[std::size_t{4} * (x + x_radius)]; };
  std::vector<const std::uint8_t*> rows(down.size());
  for (int y = 0; y < height; ++y) {
    for (int tap = y - y_radius; const std::uint8_t*& row : rows) {
      const int from = fill_index(tap++, height, mode);
      row = from < 0 ? fill_row.data : in.row(from);
    }
    kernels::blend_rows(rows, down.data(), width, column(0));
    for (int step = 0; step < x_radius; ++step)
      for (const int x : {-1 - step, width + step}) {
        const int from = fill_index(x, width, mode);
        std::copy_n(from < 0 ? &fill_pixel[0] : column(from), 4, column(x));
      }
    kernels::filter_row(blended.data(), across, width, out.row(y));
  }
}

}  // namespace augmill::cpu
