#include "cpu/stages.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "cpu/kernels/fixed_sample.hpp"

// An affine map takes a row to a line, so where the row crosses a constant border can be solved for. The pixels
// outside are filled, and only the few at each crossing are blended.

namespace augmill::cpu {
namespace {

using kernels::most_fixed_coordinate;

// On the index grid, and scaled so that no division is left.
std::optional<Homography> affine_of(const Warp& warp) {
  const auto* map = std::get_if<Homography>(&warp.output_to_input);
  if (map == nullptr || !map->is_affine()) return {};
  Homography affine = *map;
  for (double& entry : affine.m) entry /= map->m[8];
  return to_index_grid(affine);
}

// Whether an output's points stay between `least` and `most`, and a whole vector of steps fits in a coordinate.
bool stays_within(const Homography& map, Size output, Point least, Point most) {
  constexpr double longest_step = 256;
  const double right = output.width - 1, bottom = output.height - 1;
  return std::max(std::abs(map.m[0]), std::abs(map.m[3])) < longest_step &&
         std::ranges::all_of(
             std::array<Point, 4>{{{0, 0}, {right, 0}, {0, bottom}, {right, bottom}}},
             [&](Point corner) {
               const auto [x, y] = map(corner);
               return x >= least.x && y >= least.y && x <= most.x && y <= most.y;
             });
}

bool border_fits(const Homography& map, Size output, Size input, FillMode mode) {
  const double right = input.width - 1, bottom = input.height - 1, far = most_fixed_coordinate;
  if (mode == FillMode::constant || mode == FillMode::nearest)
    return stays_within(map, output, {-far, -far}, {far, far});
  return stays_within(map, output, {-right, -bottom}, {2 * right, 2 * bottom});
}

// Whether a warp stretches all of its input over its output. Its repeated edge is then that of the input.
bool is_whole_resize(const Warp& warp, const Homography& map, Size input) {
  const Point first = map({0, 0}), last = map({warp.size.width - 1.0, warp.size.height - 1.0});
  const auto spans = [](double a, double b, int length) { return std::min(a, b) <= 0 && std::max(a, b) >= length - 1; };
  const bool keeps_axes = (map.m[1] == 0 && map.m[3] == 0) || (map.m[0] == 0 && map.m[4] == 0);
  return warp.border.mode == FillMode::nearest && keeps_axes && spans(first.x, last.x, input.width) &&
         spans(first.y, last.y, input.height);
}

struct Columns {
  int begin, end;
};

// The columns of a row whose points lie within `margin` of the pixel centres of an image.
Columns columns_within(const Homography& map, int row, int width, Size size, double margin) {
  double low = 0, high = width;
  const auto narrow = [&](double start, double step, int length) {
    const double to_first = -margin - start, to_last = length - 1 + margin - start;
    if (step == 0) {
      if (to_first > 0 || to_last < 0) high = 0;
      return;
    }
    low = std::max(low, (step > 0 ? to_first : to_last) / step);
    high = std::min(high, (step > 0 ? to_last : to_first) / step + 1);
  };
  narrow(map.m[1] * row + map.m[2], map.m[0], size.width);
  narrow(map.m[4] * row + map.m[5], map.m[3], size.height);
  if (high <= low) return {0, 0};
  const int end = static_cast<int>(high);
  return {std::min(static_cast<int>(std::ceil(low)), end), end};
}

// Calls `visit` with each piece of some columns that one Line can span.
template <class Visit>
void for_each_line(const Homography& map, int row, Columns columns, const Visit& visit) {
  const auto fixed = [](double value) { return cvRound(value * 65536); };
  const auto& m = map.m;
  for (int x = columns.begin; x < columns.end; x += kernels::most_line_pixels) {
    const kernels::Line line{fixed(m[0] * x + m[1] * row + m[2]), fixed(m[3] * x + m[4] * row + m[5]), fixed(m[0]),
                             fixed(m[3])};
    visit(line, x, std::min(columns.end - x, kernels::most_line_pixels));
  }
}

// Samples the rows of a map that only scales and shifts, as a mosaic's does. Every row then has the same columns, so
// each row of the input is sampled across once, and not once for each row of the output that lies beside it.
class UprightSampler {
 public:
  static bool takes(const Homography& map, FillMode mode) {
    return map.m[1] == 0 && map.m[3] == 0 && std::abs(map.m[0]) <= kernels::longest_across_step &&
           (mode == FillMode::constant || mode == FillMode::nearest);
  }

  UprightSampler(const Homography& map, Pixels in, const RowLoader& load_row)
      : map_(map), in_(in), load_row_(load_row) {}

  void sample(int row, Columns columns, Pixels out) {
    if (columns.begin == columns.end) return;
    if (taps_.pairs == 0)
      for_each_line(map_, 0, columns,
                    [&](const kernels::Line& line, int /*x*/, int count) { taps_.add(line, count, in_.size.width); });
    const int y = std::clamp(cvRound((map_.m[4] * row + map_.m[5]) * 65536), 0, (in_.size.height - 1) * 65536 - 1);
    kernels::blend_down(sampled_across(y >> 16), sampled_across((y >> 16) + 1), (y & 0xffff) / 2,
                        columns.end - columns.begin, out.at(columns.begin, row));
  }

 private:
  struct SampledRow {
    int y = -1;
    std::vector<std::int16_t> values;
  };

  const std::int16_t* sampled_across(int y) {
    SampledRow& row = rows_[y % 2];
    if (row.y == y) return row.values.data();
    row.y = y;
    if (load_row_) load_row_(y);
    for (int x = 0; x < in_.size.width && in_.stride != 0; x += 16)
      __builtin_prefetch(in_.at(x, std::min(y + 2, in_.size.height - 1)));
    row.values.resize(std::size_t{8} * taps_.pairs + PixelBuffer::slack);
    kernels::sample_across(in_.row(y), taps_, row.values.data());
    return row.values.data();
  }

  Homography map_;
  Pixels in_;
  const RowLoader& load_row_;
  kernels::AcrossTaps taps_;
  std::array<SampledRow, 2> rows_;
};

}  // namespace

bool fits_fixed_point(const Warp& warp, Pixels in) {
  return warp.sampling == Sampling::bilinear && warp.border.mode != FillMode::wrap && in.size.height >= 2 &&
         std::max(in.size.width, in.size.height) <= most_fixed_coordinate / 2 && in.stride / 4 <= most_fixed_coordinate;
}

bool warp_affine_fixed(std::span<const Warp> chain, Pixels in, Pixels out, const RowLoader& load_row) {
  const Warp& last = chain.back();
  const auto [mode, fill] = last.border;
  // The frame is the image whose border shows: the input, or what the resize would have made of it.
  const Size frame = chain.size() == 1 ? in.size : chain.front().size;
  const auto to_frame = affine_of(last);
  const auto onward = chain.size() == 1 ? Homography{} : affine_of(chain.front());
  if (chain.size() > 2 || !to_frame || !onward || !fits_fixed_point(last, in)) return false;
  if (chain.size() == 2 && (mode != FillMode::constant || !is_whole_resize(chain.front(), *onward, in.size) ||
                            std::max(frame.width, frame.height) > most_fixed_coordinate / 2))
    return false;
  const Homography to_source = *onward * *to_frame;
  if (!border_fits(*to_frame, out.size, frame, mode) || !border_fits(to_source, out.size, in.size, mode)) return false;

  const bool is_upright = UprightSampler::takes(to_source, mode);
  if (load_row && !is_upright) return false;

  const int width = out.size.width;
  UprightSampler upright{to_source, in, load_row};
  for (int y = 0; y < out.size.height; ++y) {
    const bool fills = mode == FillMode::constant;
    const Columns seen = fills ? columns_within(*to_frame, y, width, frame, 1) : Columns{0, width};
    if (seen.begin > 0) kernels::fill_pixels(fill, seen.begin, out.row(y));
    if (is_upright)
      upright.sample(y, seen, out);
    else
      for_each_line(to_source, y, seen, [&, sampled = mode](const kernels::Line& line, int x, int count) {
        kernels::sample_line(in, sampled, line, count, out.at(x, y));
      });
    if (!fills) continue;

    // A blend runs on to the end of its vector, so the first must stop well short of the second.
    constexpr int widest_vector = PixelBuffer::slack / 4;
    Columns inside = columns_within(*to_frame, y, width, frame, -0.01);
    if (inside.end - inside.begin < widest_vector) inside = {seen.end, seen.end};
    for (const Columns edge : {Columns{seen.begin, inside.begin}, Columns{inside.end, seen.end}})
      for_each_line(*to_frame, y, edge, [&](const kernels::Line& line, int x, int count) {
        kernels::blend_fill(frame, last.border.value, line, count, out.at(x, y));
      });
    kernels::fill_pixels(fill, width - seen.end, out.at(seen.end, y));
  }
  return true;
}

}  // namespace augmill::cpu
