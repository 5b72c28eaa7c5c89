#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "cpu/deep/stages.hpp"
#include "cpu/kernels/planes.hpp"
#include "image/reference.hpp"
#include "plan/elastic.hpp"

namespace augmill::cpu::deep {
namespace {

using kernels::Positions;

// Fills in the positions of a row. The rows come in order.
using Locator = std::function<void(int row, Positions&)>;

// Keeps the four rows of nodes that reach the current row, each already spread over the pixels.
class ElasticLocator {
 public:
  ElasticLocator(const ElasticField& field, int width) : field_(field), identity_(width), spread_(4, Positions{width}) {
    for (int x = 0; x < width; ++x) columns_.push_back(field_.reach_x(x + 0.5));
    std::iota(identity_.x.begin(), identity_.x.end(), 0.0);
    std::ranges::fill(identity_.y, 1.0);
  }

  void operator()(int row, Positions& out) {
    const auto [first, weights] = field_.reach_y(row + 0.5);
    for (next_row_ = std::max(next_row_, first); next_row_ < first + 4; ++next_row_) spread(next_row_);
    std::array<kernels::WeightedRow<double>, 5> x{}, y{};
    for (int i = 0; i < 4; ++i) {
      x[i] = {slot(first + i).x.data(), weights[i]};
      y[i] = {slot(first + i).y.data(), weights[i]};
    }
    x[4] = {identity_.x.data(), 1};
    y[4] = {identity_.y.data(), 1.0 * row};
    kernels::add_rows(x, static_cast<int>(columns_.size()), out.x.data());
    kernels::add_rows(y, static_cast<int>(columns_.size()), out.y.data());
  }

 private:
  Positions& slot(std::int64_t node_row) { return spread_[node_row & 3]; }

  void spread(std::int64_t node_row) {
    const std::int64_t first_column = columns_.front().first;
    std::vector<Point> nodes(columns_.back().first + 4 - first_column);
    for (std::int64_t column = first_column; Point & node : nodes) node = field_.node(column++, node_row);
    Positions& shifts = slot(node_row);
    for (std::size_t x = 0; x < columns_.size(); ++x) {
      const auto& [first, w] = columns_[x];
      const Point* near = &nodes[first - first_column];
      shifts.x[x] = w[0] * near[0].x + w[1] * near[1].x + w[2] * near[2].x + w[3] * near[3].x;
      shifts.y[x] = w[0] * near[0].y + w[1] * near[1].y + w[2] * near[2].y + w[3] * near[3].y;
    }
  }

  ElasticField field_;
  std::vector<ElasticField::Reach> columns_;
  Positions identity_;  // Each column's number, and ones to multiply a row's by.
  std::vector<Positions> spread_;
  std::int64_t next_row_ = -1;
};

Locator grid_locator(const Map& grid, int width) {
  std::vector<double> columns(width);
  for (int x = 0; x < width; ++x) columns[x] = to_input(grid, {x + 0.5, 0}).x - 0.5;
  return [&grid, columns](int row, Positions& out) {
    std::ranges::copy(columns, out.x.begin());
    std::ranges::fill(out.y, to_input(grid, {0, row + 0.5}).y - 0.5);
  };
}

Locator locator(const Map& map, int width) {
  if (const auto* homography = std::get_if<Homography>(&map))
    return [width, indexed = to_index_grid(*homography)](int row, Positions& out) {
      kernels::project_positions(indexed, row, width, out);
    };
  if (const auto* elastic = std::get_if<ElasticMap>(&map)) return ElasticLocator{ElasticField{*elastic}, width};
  if (const auto* spline = std::get_if<SplineMap>(&map)) return ElasticLocator{ElasticField{*spline}, width};
  if (std::holds_alternative<GridMap>(map)) return grid_locator(map, width);
  return [locate = reference::locate_by(map), points = std::vector<Point>(width)](int row, Positions& out) mutable {
    locate(row, points);
    std::ranges::transform(points, out.x.begin(), &Point::x);
    std::ranges::transform(points, out.y.begin(), &Point::y);
  };
}

}  // namespace

std::vector<Plane> warp(const Warp& stage, std::span<const Plane> in, std::span<const float> fills) {
  kernels::PlaneSampler sampler{
      {in[0].cols, in[0].rows}, static_cast<int>(in[0].step1()), stage.border.mode, stage.sampling};
  // After a crop, the planes that a later stage has made anew are narrower than those that it has left.
  const bool alike = std::ranges::all_of(in, [&](const Plane& plane) { return plane.step1() == in[0].step1(); });
  if (!alike) sampler.stride = in[0].cols;
  std::vector<Plane> sources, out;
  for (const Plane& plane : in) {
    sources.push_back(alike ? plane : plane.clone());
    sampler.planes.push_back({sources.back()[0], fills[out.size()]});
    out.push_back(make_plane(stage.size));
  }

  const Locator locate = locator(stage.output_to_input, stage.size.width);
  Positions positions{stage.size.width};
  for (int y = 0; y < stage.size.height; ++y) {
    locate(y, positions);
    for (std::size_t plane = 0; plane < out.size(); ++plane) sampler.planes[plane].out = out[plane][y];
    kernels::sample_planes(sampler, positions, stage.size.width);
  }
  return out;
}

}  // namespace augmill::cpu::deep
