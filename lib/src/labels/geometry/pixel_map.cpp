#include "labels/geometry/pixel_map.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

// The centre of each output pixel is traced back through the moves, and rounded only at the end: rounding at every
// move would let a mask drift from its picture.

namespace augmill::labels {
namespace {

constexpr double lost = std::numeric_limits<double>::quiet_NaN();

// A point that falls between two pixels takes the later one, whichever way the arithmetic rounded it.
constexpr double tie_break = 1e-7;

// One or more moves, backwards, with the border of the earliest.
struct Hop {
  Map map;
  Size from;
  Reading reading;
  FillMode fill;
  bool meets_no_border;
};

bool snaps(Reading reading) { return reading == Reading::resize_nearest || reading == Reading::warp_nearest; }

bool meets_no_border(const Move& move) {
  if (move.reading == Reading::resize || move.reading == Reading::resize_nearest) return true;
  if (move.reading != Reading::copy) return false;
  const auto inside = [&](Point corner) {
    const Point shown = to_input(move.output_to_input, corner);
    return shown.x >= 0 && shown.y >= 0 && shown.x <= move.from.width && shown.y <= move.from.height;
  };
  return inside({}) && inside({1.0 * move.to.width, 1.0 * move.to.height});
}

// A move that neither rounds nor meets a border joins the one before it.
std::vector<Hop> hops_of(std::span<const Move> moves, Borders borders) {
  std::vector<Hop> hops;
  for (std::size_t index = moves.size(); index-- > 0;) {
    const Move& move = moves[index];
    Hop hop{move.output_to_input, move.from, move.reading, borders == Borders::fill ? FillMode::constant : move.fill,
            meets_no_border(move)};
    if (auto* map = std::get_if<Homography>(&hop.map)) {
      if (hop.reading != Reading::copy && hop.reading != Reading::warp_nearest)
        *map = Homography::translation(tie_break, tie_break) * *map;
      if (!hops.empty() && hops.back().meets_no_border && !snaps(hops.back().reading)) {
        *map = *map * std::get<Homography>(hops.back().map);
        hops.pop_back();
      }
    }
    hops.push_back(std::move(hop));
  }
  return hops;
}

// The centre of the pixel that stands at a position, on one axis.
double centre_at(double position, int length, const Hop& hop) {
  if (!(std::abs(position) < 1e15)) return lost;
  const double index = hop.reading == Reading::warp_nearest ? std::nearbyint(position - 0.5) : std::floor(position);
  const int source = fill_index(static_cast<std::int64_t>(index), length, hop.fill);
  return source < 0 ? lost : source + 0.5;
}

void apply_border(const Hop& hop, std::span<Point> points) {
  const auto [width, height] = hop.from;
  const bool snap = snaps(hop.reading);
  for (Point& point : points) {
    if (!snap && point.x >= 0 && point.x < width && point.y >= 0 && point.y < height) continue;
    if (!snap && hop.fill == FillMode::constant)
      point = {lost, lost};
    else
      point = {centre_at(point.x, width, hop), centre_at(point.y, height, hop)};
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

// Empty unless every hop is affine and does not round.
Stretch plain_stretch(std::span<const Hop> hops, int y, int width) {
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
  for (const Hop& hop : hops) {
    const auto* map = std::get_if<Homography>(&hop.map);
    if (map == nullptr || !map->is_affine() || snaps(hop.reading)) return {};
    const auto& m = map->m;
    start = (*map)(start);
    step = {(m[0] * step.x + m[1] * step.y) / m[8], (m[3] * step.x + m[4] * step.y) / m[8]};
    keep_within(start.x, step.x, hop.from.width);
    keep_within(start.y, step.y, hop.from.height);
  }
  // Far from the picture, a double is too coarse for the margin.
  if (!(low <= high && std::abs(start.x) + std::abs(start.y) < 1e9)) return {};
  return {static_cast<int>(std::ceil(low)), static_cast<int>(high) + 1, start, step};
}

// Fills in the columns from `first` on, point by point. With a map that bends lines, `first` is 0.
void trace_points(std::span<const Hop> hops, int y, int first, std::span<Point> points, std::int32_t* row) {
  if (points.empty()) return;
  for (double x = first + 0.5; Point & point : points) point = {x++, y + 0.5};
  for (const Hop& hop : hops) {
    if (const auto* map = std::get_if<Homography>(&hop.map))
      apply_map(*map, points);
    else
      row_to_input(hop.map, y, points);
    apply_border(hop, points);
  }
  const int width = hops.back().from.width;
  for (const Point point : points)
    row[first++] =
        std::isnan(point.x + point.y) ? PixelMap::fill : static_cast<int>(point.y) * width + static_cast<int>(point.x);
}

// Only the last of `moves` may bend lines. `before` maps their input, unless it is empty.
std::vector<std::int32_t> trace(std::span<const Move> moves, Borders borders, std::span<const std::int32_t> before) {
  const std::vector<Hop> hops = hops_of(moves, borders);
  const Size from = moves.front().from, to = moves.back().to;
  std::vector<std::int32_t> sources(to.area());
  std::vector<Point> points(to.width);
  for (int y = 0; y < to.height; ++y) {
    std::int32_t* const row = sources.data() + std::ptrdiff_t{y} * to.width;
    const auto [first, end, start, step] = plain_stretch(hops, y, to.width);
    trace_points(hops, y, 0, std::span{points}.first(first), row);
    for (int x = first; x < end; ++x)
      row[x] = static_cast<int>(start.y + x * step.y) * from.width + static_cast<int>(start.x + x * step.x);
    trace_points(hops, y, end, std::span{points}.subspan(end), row);
  }
  if (!before.empty())
    for (std::int32_t& index : sources) index = index == PixelMap::fill ? index : before[index];
  return sources;
}

}  // namespace

// A map that bends lines is quick only along its own rows, so the trace is cut after each.
PixelMap pixel_map(const Route& route, Borders borders) {
  PixelMap map{.size = route.to};
  if (route.moves.empty()) {
    map.sources.resize(route.to.area());
    std::iota(map.sources.begin(), map.sources.end(), 0);
  }
  for (std::size_t first = 0, end = 1; end <= route.moves.size(); ++end)
    if (end == route.moves.size() || !std::holds_alternative<Homography>(route.moves[end - 1].output_to_input)) {
      map.sources = trace(std::span{route.moves}.subspan(first, end - first), borders, map.sources);
      first = end;
    }
  return map;
}

}  // namespace augmill::labels
