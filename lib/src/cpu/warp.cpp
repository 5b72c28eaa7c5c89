#include <algorithm>
#include <functional>

#include "cpu/kernels/fixed_sample.hpp"
#include "cpu/kernels/sample.hpp"
#include "cpu/stages.hpp"
#include "image/reference.hpp"
#include "plan/elastic.hpp"
#include "util/overloaded.hpp"

namespace augmill::cpu {
namespace {

using kernels::Coordinates;

// Fills in the coordinates of a row. The rows come in order.
using RowMaker = std::function<void(int row, Coordinates&)>;

// Keeps the four rows of nodes that reach the current row, each already spread over the pixels. So the field is never
// stored whole, and a pixel costs four multiplications an axis.
class ElasticRows {
 public:
  ElasticRows(const ElasticField& field, int width)
      : field_(field), width_(width), first_column_(field_.reach_x(0.5).first), spread_(4, Coordinates{width}) {
    for (auto& weights : columns_.weights) weights.resize(spread_[0].x.size());
    for (int x = 0; x < width; ++x) {
      const auto [first, weights] = field_.reach_x(x + 0.5);
      columns_.cell_starts.resize(first - first_column_ + 1, x);
      for (std::size_t i = 0; i < 4; ++i) columns_.weights[i][x] = static_cast<float>(weights[i]);
    }
    columns_.cell_starts.push_back(width);
  }

  void operator()(int row, Coordinates& out) {
    const auto [first, weights] = field_.reach_y(row + 0.5);
    for (next_row_ = std::max(next_row_, first); next_row_ < first + 4; ++next_row_) spread(next_row_);
    std::array<const Coordinates*, 4> shifts{};
    std::array<float, 4> factors{};
    for (int i = 0; i < 4; ++i) {
      shifts[i] = &slot(first + i);
      factors[i] = static_cast<float>(weights[i]);
    }
    kernels::displace_row(shifts, factors, row, width_, out);
  }

 private:
  Coordinates& slot(std::int64_t node_row) { return spread_[node_row & 3]; }

  void spread(std::int64_t node_row) {
    Coordinates nodes{static_cast<int>(columns_.cell_starts.size())};
    for (std::int64_t i = 0; i < std::ssize(columns_.cell_starts) + 2; ++i) {
      const Point node = field_.node(first_column_ + i, node_row);
      nodes.x[i] = static_cast<float>(node.x);
      nodes.y[i] = static_cast<float>(node.y);
    }
    kernels::spread_nodes(columns_, nodes.x.data(), slot(node_row).x.data());
    kernels::spread_nodes(columns_, nodes.y.data(), slot(node_row).y.data());
  }

  ElasticField field_;
  int width_;
  std::int64_t first_column_, next_row_ = -1;
  kernels::SplineColumns columns_;
  std::vector<Coordinates> spread_;
};

RowMaker grid_rows(const Map& grid, int width) {
  std::vector<float> columns(width);
  for (int x = 0; x < width; ++x) columns[x] = static_cast<float>(to_input(grid, {x + 0.5, 0}).x - 0.5);
  return [&grid, columns](int row, Coordinates& out) {
    std::ranges::copy(columns, out.x.begin());
    std::ranges::fill(out.y, static_cast<float>(to_input(grid, {0, row + 0.5}).y - 0.5));
  };
}

RowMaker row_maker(const Map& map, int width) {
  return std::visit(
      Overloaded{
          [&](const Homography& homography) -> RowMaker {
            return [width, indexed = to_index_grid(homography)](int row, Coordinates& out) {
              kernels::project_row(indexed, row, width, out);
            };
          },
          [&](const ElasticMap& elastic) -> RowMaker { return ElasticRows{ElasticField{elastic}, width}; },
          [&](const SplineMap& spline) -> RowMaker { return ElasticRows{ElasticField{spline}, width}; },
          [&](const GridMap&) { return grid_rows(map, width); },
          [&](const LensMap& lens) -> RowMaker {
            return [width, lens](int row, Coordinates& out) { kernels::lens_row(lens, row, width, out); };
          },
      },
      map);
}

// A coordinate travels backwards through the chain, from the input of the last warp to the input of the first.
std::vector<kernels::WarpInput> inputs_of(std::span<const Warp> chain, Size source) {
  std::vector<kernels::WarpInput> inputs;
  for (std::size_t i = chain.size() - 1; i > 0; --i) {
    const Warp& earlier = chain[i - 1];
    std::array<float, 9> onward{};
    std::ranges::transform(to_index_grid(std::get<Homography>(earlier.output_to_input)).m, onward.begin(),
                           [](double entry) { return static_cast<float>(entry); });
    inputs.push_back({earlier.size, chain[i].border, onward});
  }
  inputs.push_back({source, chain.front().border, std::nullopt});
  return inputs;
}

}  // namespace

void warp(std::span<const Warp> chain, Pixels in, Pixels out, Precision precision) {
  if (precision == Precision::fast && warp_affine_fixed(chain, in, out)) return;
  const Warp& last = chain.back();
  if (chain.size() == 1 && !fits_float32(last.output_to_input, in.size, out.size)) {
    cv::Mat target = out.mat();
    reference::sample(in.mat(), reference::locate_by(last.output_to_input), last.sampling,
                      {last.border.mode, to_scalar(last.border.value)}, target);
    return;
  }

  PixelBuffer seamless;
  const Border& border = chain.front().border;
  const kernels::Sampler sampler{
      .source = border.mode == FillMode::wrap ? padded({.right = 1, .bottom = 1, .border = border}, in, seamless) : in,
      .inputs = inputs_of(chain, in.size),
      .sampling = last.sampling};
  const RowMaker locate = row_maker(last.output_to_input, out.size.width);
  Coordinates coordinates{out.size.width};
  const bool fixed = precision == Precision::fast && chain.size() == 1 && fits_fixed_point(last, in);
  for (int y = 0; y < out.size.height; ++y) {
    locate(y, coordinates);
    if (fixed && kernels::sample_points(in, border, coordinates, out.size.width, out.row(y))) continue;
    kernels::sample_row(sampler, coordinates, out.size.width, out.row(y));
  }
}

}  // namespace augmill::cpu
