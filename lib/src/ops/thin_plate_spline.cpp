#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "annotation/polygon.hpp"
#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

enum class PlateFit : std::uint8_t { exact, albumentations };

// In the unit square. Four corners alone would hardly bend, so they get a centre.
std::vector<Point> plate_control_points(int per_side) {
  std::vector<Point> points;
  for (int row = 0; row < per_side; ++row)
    for (int column = 0; column < per_side; ++column)
      points.push_back({column / (per_side - 1.0), row / (per_side - 1.0)});
  if (per_side == 2) points.push_back({0.5, 0.5});
  return points;
}

// What each weight of the spline multiplies at a point: r^2 log r^2 for each control point, and then 1, x and y.
std::vector<double> plate_terms(const std::vector<Point>& controls, Point at, PlateFit fit = PlateFit::exact) {
  std::vector<double> terms;
  terms.reserve(controls.size() + 3);
  for (const Point control : controls) {
    const double square = dot(at - control, at - control);
    terms.push_back(square == 0 ? 0 : square * std::log(square) * (fit == PlateFit::exact ? 1 : square));
  }
  terms.insert(terms.end(), {1, at.x, at.y});
  return terms;
}

// Gaussian elimination with row pivots. cv::solve may call LAPACK, whose result depends on the processor.
std::vector<Point> solve_for_points(std::vector<std::vector<double>> rows, std::vector<Point> values) {
  for (std::size_t step = 0; step < rows.size(); ++step) {
    const auto pivot = std::ranges::max_element(rows.begin() + static_cast<std::ptrdiff_t>(step), rows.end(), {},
                                                [&](const std::vector<double>& row) { return std::abs(row[step]); });
    std::swap(values[step], values[pivot - rows.begin()]);
    std::swap(rows[step], *pivot);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (row == step) continue;
      const double factor = rows[row][step] / rows[step][step];
      for (std::size_t column = step; column < rows.size(); ++column) rows[row][column] -= factor * rows[step][column];
      values[row] = values[row] - factor * values[step];
    }
  }
  for (std::size_t row = 0; row < rows.size(); ++row) values[row] = (1 / rows[row][row]) * values[row];
  return values;
}

// Bookstein, IEEE Transactions on Pattern Analysis and Machine Intelligence 11, 1989.
std::vector<Point> fit_plate(const std::vector<Point>& controls, std::vector<Point> shifts, PlateFit fit) {
  const std::size_t count = controls.size();
  std::vector<std::vector<double>> rows(count + 3, std::vector<double>(count + 3));
  for (std::size_t row = 0; row < count; ++row) {
    rows[row] = plate_terms(controls, controls[row], fit);
    for (std::size_t linear = count; linear < count + 3; ++linear) rows[linear][row] = rows[row][linear];
  }
  shifts.resize(count + 3);
  return solve_for_points(std::move(rows), std::move(shifts));
}

// The cubic B-spline that follows the plate. Its nodes are samples of the plate, sharpened by (-1, 8, -1) / 6 on each
// axis, which undoes the smoothing of the B-spline for any cubic.
SplineMap plate_as_spline(const std::vector<Point>& controls, const std::vector<Point>& weights, int cells, Size size) {
  const int side = cells + 5;
  std::vector<Point> samples;
  for (int row = 0; row < side; ++row)
    for (int column = 0; column < side; ++column) {
      Point& shift = samples.emplace_back();
      const Point at{(column - 2.0) / cells, (row - 2.0) / cells};
      for (auto weight = weights.begin(); const double term : plate_terms(controls, at))
        shift = shift + term * *weight++;
    }
  constexpr std::array taps{-1 / 6.0, 8 / 6.0, -1 / 6.0};
  SplineMap map{{cells + 3, cells + 3}, {1.0 * size.width / cells, 1.0 * size.height / cells}};
  for (int row = 0; row < cells + 3; ++row)
    for (int column = 0; column < cells + 3; ++column) {
      Point shift;
      for (int tap = 0; tap < 9; ++tap)
        shift = shift + taps.at(tap / 3) * taps.at(tap % 3) * samples[(row + tap / 3) * side + column + tap % 3];
      map.shifts.push_back({rounded(shift.x * size.width), rounded(shift.y * size.height)});
    }
  return map;
}

struct ThinPlateSplineOp final : Operator {
  Range displacement{0.02, 0.04}, points{4};
  PlateFit fit = PlateFit::exact;
  WarpOptions options;

  Declaration declare() override {
    static constexpr std::array<std::string_view, 2> fits{"exact", "albumentations"};
    return {
        .summary = "Moves a grid of control points at random, and bends the image as a thin plate through them.",
        .example = R"("displacement": [0.05, 0.06])",
        .parameters = options.after({
            {"displacement",
             &displacement,
             "The standard deviation of a point's shift on each axis, as a fraction of that side.",
             {0, 1}},
            {"points", &points, "The number of control points along each side. With 2, the centre is one too.",
             Limits::whole(2, 16)},
            {"fit", Choice{&fit, fits},
             "`albumentations` fits the plate with the kernel of Albumentations 2.0.8, and so overshoots the points: "
             "with 4 points, pixels move five times as far."},
        })};
  }

  void lower(PlanBuilder& builder) const override {
    const double deviation = builder.draw(displacement);
    const int per_side = builder.draw_whole(points);
    if (deviation == 0) return;
    const std::vector<Point> controls = plate_control_points(per_side);
    const RandomKey across = builder.key("x"), down = builder.key("y");
    std::vector<Point> shifts;
    shifts.reserve(controls.size());
    for (std::size_t point = 0; point < controls.size(); ++point)
      shifts.push_back(deviation * Point{across.with(point).bell(), down.with(point).bell()});
    const int cells = std::max(16, 4 * (per_side - 1)) / (per_side - 1) * (per_side - 1);
    options.warp(builder, plate_as_spline(controls, fit_plate(controls, std::move(shifts), fit), cells, builder.size()),
                 builder.size());
  }
};

}  // namespace

std::unique_ptr<Operator> make_thin_plate_spline() { return std::make_unique<ThinPlateSplineOp>(); }

}  // namespace augmill::ops
