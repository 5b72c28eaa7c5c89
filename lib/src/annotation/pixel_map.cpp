#include "annotation/pixel_map.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

// The centre of each output pixel is traced back through the steps, and rounded only at the end: rounding at every
// step would let a mask drift from its image.

namespace augmill {
namespace {

constexpr double lost = std::numeric_limits<double>::quiet_NaN();

// A point that falls between two pixels takes the later one, whichever way the arithmetic rounded it.
constexpr double tie_break = 1e-7;

// One or more steps, backwards, with the border of the earliest.
struct BackwardStep {
  Map map;
  Size from;
  SamplingKind sampling;
  FillMode fill;
  bool meets_no_border;
};

bool snaps(SamplingKind sampling) {
  return sampling == SamplingKind::resize_nearest || sampling == SamplingKind::warp_nearest;
}

bool meets_no_border(const GeometricStep& step) {
  if (step.sampling == SamplingKind::resize || step.sampling == SamplingKind::resize_nearest) return true;
  if (step.sampling != SamplingKind::copy) return false;
  const auto inside = [&](Point corner) {
    const Point shown = to_input(step.output_to_input, corner);
    return shown.x >= 0 && shown.y >= 0 && shown.x <= step.from.width && shown.y <= step.from.height;
  };
  return inside({}) && inside({1.0 * step.to.width, 1.0 * step.to.height});
}

// A step that neither rounds nor meets a border joins the one before it.
std::vector<BackwardStep> backward_steps(std::span<const GeometricStep> steps, Borders borders) {
  std::vector<BackwardStep> backwards;
  for (std::size_t index = steps.size(); index-- > 0;) {
    const GeometricStep& step = steps[index];
    BackwardStep back{step.output_to_input, step.from, step.sampling,
                      borders == Borders::fill ? FillMode::constant : step.fill, meets_no_border(step)};
    if (auto* map = std::get_if<Homography>(&back.map)) {
      if (back.sampling != SamplingKind::copy && back.sampling != SamplingKind::warp_nearest)
        *map = Homography::translation(tie_break, tie_break) * *map;
      if (!backwards.empty() && backwards.back().meets_no_border && !snaps(backwards.back().sampling)) {
        *map = *map * std::get<Homography>(backwards.back().map);
        backwards.pop_back();
      }
    }
    backwards.push_back(std::move(back));
  }
  return backwards;
}

// The centre of the pixel that stands at a position, on one axis.
double centre_at(double position, int length, const BackwardStep& back) {
  if (!(std::abs(position) < 1e15)) return lost;
  const double index =
      back.sampling == SamplingKind::warp_nearest ? std::nearbyint(position - 0.5) : std::floor(position);
  const int source = fill_index(static_cast<std::int64_t>(index), length, back.fill);
  return source < 0 ? lost : source + 0.5;
}

void apply_border(const BackwardStep& back, std::span<Point> points) {
  const auto [width, height] = back.from;
  const bool snap = snaps(back.sampling);
  for (Point& point : points) {
    if (!snap && point.x >= 0 && point.x < width && point.y >= 0 && point.y < height) continue;
    if (!snap && back.fill == FillMode::constant)
      point = {lost, lost};
    else
      point = {centre_at(point.x, width, back), centre_at(point.y, height, back)};
  }
}

void apply_map(const Homography& map, std::span<Point> points) {
  if (!map.is_affine()) {
    std::ranges::transform(points, points.begin(), map);
    return;
  }
  auto m = map.m;
  for (double& entry : m) entry /= map.m[8];
  for (Point& p : points) p = {m[0] * p.x + m[1] * p.y + m[2], m[3] * p.x + m[4] * p.y + m[5]};
}

// Where a row's points lie, as long as they are evenly spaced.
struct Stretch {
  int first_seen = 0, end_seen = 0;  // The columns outside these surely meet a constant border.
  int first = 0, end = 0;            // The columns that surely meet none.
  Point start, step;                 // `start` is what column 0 would show.
};

// Columns from `low` to `high`, both included.
struct ColumnRange {
  double low, high;

  // Keeps those whose position on one axis lies at least `margin` inside it.
  void keep_within(double at, double pace, int length, double margin) {
    if (pace == 0) {
      if (!(at > margin && at < length - margin)) high = -1;
      return;
    }
    const double one_end = (margin - at) / pace, other_end = (length - margin - at) / pace;
    low = std::max(low, std::min(one_end, other_end));
    high = std::min(high, std::max(one_end, other_end));
  }

  [[nodiscard]] std::pair<int, int> whole(int otherwise) const {
    if (!(low <= high)) return {otherwise, otherwise};
    return {static_cast<int>(std::ceil(low)), static_cast<int>(high) + 1};
  }
};

// The fixed point of `trace_stretch`. Its rounding stays far below `tie_break` along the rows of real images.
constexpr int fraction_bits = 42;
constexpr double most_fixed = 1 << 20;

// Nothing is sure unless every step is affine and does not round.
Stretch plain_stretch(std::span<const BackwardStep> backwards, int y, int width) {
  constexpr double margin = 1e-3;
  const Stretch unsure{.end_seen = width};
  Point start{0.5, y + 0.5}, step{1, 0};
  ColumnRange inside{0, width - 1.0}, seen = inside;
  bool straight = true;  // No border so far turns points back into the image.
  for (const BackwardStep& back : backwards) {
    const auto* map = std::get_if<Homography>(&back.map);
    if (map == nullptr || !map->is_affine() || snaps(back.sampling)) return unsure;
    const auto& m = map->m;
    start = (*map)(start);
    step = {(m[0] * step.x + m[1] * step.y) / m[8], (m[3] * step.x + m[4] * step.y) / m[8]};
    // Far from the image, a double is too coarse for the margin.
    if (!(std::abs(start.x) + std::abs(start.y) + width * (std::abs(step.x) + std::abs(step.y)) < most_fixed))
      return unsure;
    inside.keep_within(start.x, step.x, back.from.width, margin);
    inside.keep_within(start.y, step.y, back.from.height, margin);
    straight &= back.fill == FillMode::constant || back.meets_no_border;
    if (!straight || back.meets_no_border) continue;
    seen.keep_within(start.x, step.x, back.from.width, -margin);
    seen.keep_within(start.y, step.y, back.from.height, -margin);
  }
  const auto [first_seen, end_seen] = seen.whole(0);
  const auto [first, end] = inside.whole(first_seen);
  return {first_seen, end_seen, first, end, start, step};
}

void trace_stretch(const Stretch& stretch, int input_width, std::int32_t* row) {
  const auto fixed = [](double value) { return static_cast<std::int64_t>(value * (std::int64_t{1} << fraction_bits)); };
  const auto [first_seen, end_seen, first, end, start, step] = stretch;
  const std::int64_t dx = fixed(step.x), dy = fixed(step.y);
  std::int64_t x = fixed(start.x + first * step.x), y = fixed(start.y + first * step.y);
#pragma GCC unroll 4
  for (int column = first; column < end; ++column, x += dx, y += dy)
    row[column] = static_cast<std::int32_t>((y >> fraction_bits) * input_width + (x >> fraction_bits));
}

// Fills in the columns from `first` on, point by point. With a map that bends lines, `first` is 0.
void trace_points(std::span<const BackwardStep> backwards, int y, int first, std::span<Point> points,
                  std::int32_t* row) {
  if (points.empty()) return;
  for (double x = first + 0.5; Point & point : points) point = {x++, y + 0.5};
  for (const BackwardStep& back : backwards) {
    if (const auto* map = std::get_if<Homography>(&back.map))
      apply_map(*map, points);
    else
      row_to_input(back.map, y, points);
    apply_border(back, points);
  }
  const int width = backwards.back().from.width;
  for (const Point point : points)
    row[first++] =
        std::isnan(point.x + point.y) ? PixelMap::fill : static_cast<int>(point.y) * width + static_cast<int>(point.x);
}

// Only the last of `steps` may bend lines. `before` maps their input, unless it is empty.
void trace(std::span<const GeometricStep> steps, Borders borders, std::span<const std::int32_t> before,
           const PixelRowVisitor& visit) {
  const std::vector<BackwardStep> backwards = backward_steps(steps, borders);
  const Size from = steps.front().from, to = steps.back().to;
  std::vector<std::int32_t> row(to.width);
  std::vector<Point> points(to.width);
  for (int y = 0; y < to.height; ++y) {
    const Stretch stretch = plain_stretch(backwards, y, to.width);
    const auto [first_seen, end_seen, first, end, start, step] = stretch;
    trace_points(backwards, y, first_seen, std::span{points}.first(first - first_seen), row.data());
    trace_stretch(stretch, from.width, row.data());
    trace_points(backwards, y, end, std::span{points}.first(end_seen - end), row.data());
    const std::span seen = std::span{row}.subspan(first_seen, end_seen - first_seen);
    if (!before.empty())
      for (std::int32_t& index : seen) index = index == PixelMap::fill ? index : before[index];
    visit({y, first_seen, seen});
  }
}

template <class Trace>
PixelMap collect(Size size, const Trace& trace_into) {
  PixelMap map{size, std::vector<std::int32_t>(size.area(), PixelMap::fill)};
  trace_into([&](const PixelRow& row) {
    std::ranges::copy(row.sources, map.sources.begin() + std::ptrdiff_t{row.y} * size.width + row.first);
  });
  return map;
}

}  // namespace

// A map that bends lines is quick only along its own rows, so the trace is cut after each.
void trace_rows(const TransformChain& chain, Borders borders, const PixelRowVisitor& visit) {
  std::span steps{chain.steps};
  PixelMap before;
  for (std::size_t count = 1; count < steps.size(); ++count) {
    if (std::holds_alternative<Homography>(steps[count - 1].output_to_input)) continue;
    before = collect(steps[count - 1].to,
                     [&](const PixelRowVisitor& keep) { trace(steps.first(count), borders, before.sources, keep); });
    steps = steps.subspan(std::exchange(count, 0));
  }
  trace(steps, borders, before.sources, visit);
}

PixelMap pixel_map(const TransformChain& chain, Borders borders) {
  if (!chain.steps.empty())
    return collect(chain.to, [&](const PixelRowVisitor& keep) { trace_rows(chain, borders, keep); });
  PixelMap map{chain.to, std::vector<std::int32_t>(chain.to.area())};
  std::iota(map.sources.begin(), map.sources.end(), 0);
  return map;
}

}  // namespace augmill
