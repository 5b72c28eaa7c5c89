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

// Only the last of `moves` may bend lines. `before` maps their input, unless it is empty.
std::vector<std::int32_t> trace(std::span<const Move> moves, Borders borders, std::span<const std::int32_t> before) {
  const std::vector<Hop> hops = hops_of(moves, borders);
  const Size from = moves.front().from, to = moves.back().to;
  std::vector<std::int32_t> sources(to.area());
  std::vector<Point> points(to.width);
  auto* source = sources.data();
  for (int y = 0; y < to.height; ++y) {
    for (int x = 0; x < to.width; ++x) points[x] = {x + 0.5, y + 0.5};
    for (const Hop& hop : hops) {
      if (const auto* map = std::get_if<Homography>(&hop.map))
        apply_map(*map, points);
      else
        row_to_input(hop.map, y, points);
      apply_border(hop, points);
    }
    for (const Point point : points)
      *source++ = std::isnan(point.x + point.y) ? PixelMap::fill
                                                : static_cast<int>(point.y) * from.width + static_cast<int>(point.x);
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
