#include "annotation/pixel_map.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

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

// Columns [first, end) of a row, which meet no border on their way, and so show evenly spaced points of the input.
struct Stretch {
  int first = 0, end = 0;
  Point start, step;  // `start` is what column 0 would show.
};

// Empty unless every back is affine and does not round.
Stretch plain_stretch(std::span<const BackwardStep> backwards, int y, int width) {
  Point start{0.5, y + 0.5}, step{1, 0};
  double low = 0, high = width - 1;
  const auto keep_within = [&](double at, double pace, int length) {
    constexpr double margin = 1e-3;
    if (pace == 0) {
      if (!(at > margin && at < length - margin)) high = -1;
      return;
    }
    const double one_end = (margin - at) / pace, other_end = (length - margin - at) / pace;
    low = std::max(low, std::min(one_end, other_end));
    high = std::min(high, std::max(one_end, other_end));
  };
  for (const BackwardStep& back : backwards) {
    const auto* map = std::get_if<Homography>(&back.map);
    if (map == nullptr || !map->is_affine() || snaps(back.sampling)) return {};
    const auto& m = map->m;
    start = (*map)(start);
    step = {(m[0] * step.x + m[1] * step.y) / m[8], (m[3] * step.x + m[4] * step.y) / m[8]};
    keep_within(start.x, step.x, back.from.width);
    keep_within(start.y, step.y, back.from.height);
  }
  // Far from the image, a double is too coarse for the margin.
  if (!(low <= high && std::abs(start.x) + std::abs(start.y) < 1e9)) return {};
  return {static_cast<int>(std::ceil(low)), static_cast<int>(high) + 1, start, step};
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
std::vector<std::int32_t> trace(std::span<const GeometricStep> steps, Borders borders,
                                std::span<const std::int32_t> before) {
  const std::vector<BackwardStep> backwards = backward_steps(steps, borders);
  const Size from = steps.front().from, to = steps.back().to;
  std::vector<std::int32_t> sources(to.area());
  std::vector<Point> points(to.width);
  for (int y = 0; y < to.height; ++y) {
    std::int32_t* const row = sources.data() + std::ptrdiff_t{y} * to.width;
    const auto [first, end, start, step] = plain_stretch(backwards, y, to.width);
    trace_points(backwards, y, 0, std::span{points}.first(first), row);
    for (int x = first; x < end; ++x)
      row[x] = static_cast<int>(start.y + x * step.y) * from.width + static_cast<int>(start.x + x * step.x);
    trace_points(backwards, y, end, std::span{points}.subspan(end), row);
  }
  if (!before.empty())
    for (std::int32_t& index : sources) index = index == PixelMap::fill ? index : before[index];
  return sources;
}

}  // namespace

// A map that bends lines is quick only along its own rows, so the trace is cut after each.
PixelMap pixel_map(const TransformChain& chain, Borders borders) {
  PixelMap map{.size = chain.to};
  if (chain.steps.empty()) {
    map.sources.resize(chain.to.area());
    std::iota(map.sources.begin(), map.sources.end(), 0);
  }
  for (std::size_t first = 0, end = 1; end <= chain.steps.size(); ++end)
    if (end == chain.steps.size() || !std::holds_alternative<Homography>(chain.steps[end - 1].output_to_input)) {
      map.sources = trace(std::span{chain.steps}.subspan(first, end - first), borders, map.sources);
      first = end;
    }
  return map;
}

}  // namespace augmill
