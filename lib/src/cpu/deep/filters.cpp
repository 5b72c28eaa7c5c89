#include <algorithm>
#include <cmath>

#include "cpu/deep/stages.hpp"
#include "cpu/kernels/planes.hpp"
#include "plan/weights.hpp"

// Resizes and blurs make each row in two passes, first down the columns and then along the row.

namespace augmill::cpu::deep {
namespace {

// Sums rows of samples, leaving out those of no weight.
class RowSum {
 public:
  void add(const float* samples, double weight) {
    if (weight != 0) rows_.push_back({samples, static_cast<float>(weight)});
  }
  void finish(int width, float* out) {
    kernels::add_rows(rows_, width, out);
    rows_.clear();
  }

 private:
  std::vector<kernels::WeightedRow<float>> rows_;
};

Plane pick_samples(const ResizeWeights& across, const ResizeWeights& down, const Plane& in, Size size) {
  Plane out = make_plane(size);
  for (int y = 0; y < size.height; ++y)
    std::ranges::transform(across.first, out[y], [row = in[down.first[y]]](int x) { return row[x]; });
  return out;
}

// A strict order, even among NaNs, which go last.
bool is_below(float a, float b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

}  // namespace

std::vector<Plane> resample(const Resample& stage, std::span<const Plane> in) {
  const auto& [source, size, kernel, antialias] = stage;
  const ResizeWeights across = resize_weights({source.x, source.width, in[0].cols, size.width}, kernel, antialias);
  const ResizeWeights down = resize_weights({source.y, source.height, in[0].rows, size.height}, kernel, antialias);
  std::vector<Plane> out;
  if (kernel == Interpolation::nearest) {
    for (const Plane& plane : in) out.push_back(pick_samples(across, down, plane, size));
    return out;
  }

  // Only the columns that some tap reaches are blended.
  const int left = across.first.front(), used = across.first.back() + across.taps - left;
  std::vector<std::int32_t> first(size.width + plane_slack);
  std::vector<float> weights(first.size() * across.taps), blended(used + plane_slack);
  for (int x = 0; x < size.width; ++x) {
    first[x] = across.first[x] - left;
    for (int tap = 0; tap < across.taps; ++tap) weights[tap * first.size() + x] = static_cast<float>(across.of(x)[tap]);
  }

  RowSum sum;
  for (const Plane& plane : in) {
    Plane& result = out.emplace_back(make_plane(size));
    for (int y = 0; y < size.height; ++y) {
      for (int row = down.first[y]; const double weight : down.of(y)) sum.add(plane[row++] + left, weight);
      sum.finish(used, blended.data());
      kernels::resample_samples(blended.data(), first, weights, size.width, result[y]);
    }
  }
  return out;
}

Plane filter(const SeparableFilter& stage, const Plane& in, float fill) {
  const int x_radius = static_cast<int>(stage.x.size() / 2), y_radius = static_cast<int>(stage.y.size() / 2);
  const std::vector<float> outside(in.cols + plane_slack, fill);
  std::vector<float> blended(in.cols + 2 * x_radius + plane_slack);
  float* const middle = &blended[x_radius];
  Plane out = make_plane({in.cols, in.rows});
  RowSum sum;
  for (int y = 0; y < in.rows; ++y) {
    for (int tap = y - y_radius; const double weight : stage.y) {
      const int row = fill_index(tap++, in.rows, stage.border.mode);
      sum.add(row < 0 ? outside.data() : in[row], weight);
    }
    sum.finish(in.cols, middle);
    for (int step = 0; step < x_radius; ++step)
      for (const int x : {-1 - step, in.cols + step}) {
        const int from = fill_index(x, in.cols, stage.border.mode);
        middle[x] = from < 0 ? fill : middle[from];
      }
    for (const float* shifted = blended.data(); const double weight : stage.x) sum.add(shifted++, weight);
    sum.finish(in.cols, out[y]);
  }
  return out;
}

Plane convolve(const Convolve& effect, const Plane& in) {
  const auto [width, height] = effect.size;
  const Plane source = pad({width / 2, height / 2, width / 2, height / 2, {FillMode::mirror}}, in, 0);
  Plane out = make_plane({in.cols, in.rows});
  RowSum sum;
  for (int y = 0; y < in.rows; ++y) {
    for (int tap = 0; tap < width * height; ++tap) sum.add(source[y + tap / width] + tap % width, effect.weights[tap]);
    sum.finish(in.cols, out[y]);
  }
  return out;
}

Plane median(const Median& effect, const Plane& in) {
  const int side = effect.size, radius = side / 2;
  const Plane source = pad({radius, radius, radius, radius, {FillMode::nearest}}, in, 0);
  Plane out = make_plane({in.cols, in.rows});
  std::vector<float> square(static_cast<std::size_t>(side) * side);
  const auto middle = square.begin() + std::ssize(square) / 2;
  for (int y = 0; y < in.rows; ++y)
    for (int x = 0; x < in.cols; ++x) {
      auto next = square.begin();
      for (int row = y; row < y + side; ++row) next = std::copy_n(source[row] + x, side, next);
      std::nth_element(square.begin(), middle, square.end(), [](float a, float b) { return is_below(a, b); });
      out(y, x) = *middle;
    }
  return out;
}

}  // namespace augmill::cpu::deep
