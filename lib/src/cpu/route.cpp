#include "cpu/route.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "plan/error_gain.hpp"
#include "plan/optimise.hpp"
#include "plan/weights.hpp"

namespace augmill {
namespace {

// The decoder's own shrinking averages blocks, which aliases a little. This much is left for the real kernel to do.
constexpr double least_shrink_left = 1.2;

// Leaves the Plan starting with a Crop, be it of the whole picture.
Crop& leading_crop(Plan& plan) {
  if (plan.stages.empty() || !std::holds_alternative<Crop>(plan.stages.front()))
    plan.stages.insert(plan.stages.begin(), Crop{whole(plan.input.size)});
  return std::get<Crop>(plan.stages.front());
}

// The pixels of a picture that a box touches.
Rect touched(Point least, Point most, Size size) {
  const auto cut = [](double at, int length) { return static_cast<int>(std::clamp(at, 0.0, 1.0 * length)); };
  const int left = cut(std::floor(least.x), size.width), top = cut(std::floor(least.y), size.height);
  return {left, top, cut(std::ceil(most.x), size.width) - left, cut(std::ceil(most.y), size.height) - top};
}

// Moves a resample onto the part of its input that its taps reach, and returns that part.
Rect narrow(Resample& resample, Size input) {
  auto& [source, size, kernel, antialias] = resample;
  if (kernel == Interpolation::nearest) return whole(input);
  const double x_reach = resize_reach(kernel, antialias, source.width / size.width);
  const double y_reach = resize_reach(kernel, antialias, source.height / size.height);
  const Rect used = touched({source.x - x_reach, source.y - y_reach},
                            {source.x + source.width + x_reach, source.y + source.height + y_reach}, input);
  source.x -= used.x;
  source.y -= used.y;
  return used;
}

// Likewise for an affine warp, unless its border shows a far part of the picture.
Rect narrow(Warp& warp, Size input) {
  auto* map = std::get_if<Homography>(&warp.output_to_input);
  if (map == nullptr || !map->is_affine() || warp.sampling == Sampling::nearest) return whole(input);
  const double width = warp.size.width, height = warp.size.height;
  const Point a = (*map)({0, 0}), b = (*map)({width, 0}), c = (*map)({0, height}), d = (*map)({width, height});
  const Point least{std::min({a.x, b.x, c.x, d.x}) - 1, std::min({a.y, b.y, c.y, d.y}) - 1};
  const Point most{std::max({a.x, b.x, c.x, d.x}) + 1, std::max({a.y, b.y, c.y, d.y}) + 1};
  const bool inside = least.x >= 0 && least.y >= 0 && most.x <= input.width && most.y <= input.height;
  const Rect used = touched(least, most, input);
  if (used.size().area() == 0 || !(inside || warp.border.mode == FillMode::constant)) return whole(input);
  *map = Homography::translation(-used.x, -used.y) * *map;
  return used;
}

}  // namespace

Route decode_reduced(Route route) {
  const Rect crop = leading_crop(route.plan).rect;
  auto& stages = route.plan.stages;
  auto* resample = stages.size() > 1 ? std::get_if<Resample>(&stages[1]) : nullptr;
  if (resample == nullptr || error_gain(std::span{stages}.subspan(2)) > most_gain_after_shrinking) return route;

  // Only these three scales have vector code in libjpeg-turbo; the others are slower than decoding whole.
  for (const int by : {8, 4, 2}) {
    // A reduced pixel that is partly outside the crop is left out, so that what the crop removed stays gone.
    const auto up = [by](int at) { return (at + by - 1) / by; };
    const auto end = [&](int at, int length) { return at == length ? up(at) : at / by; };
    const Size stored = route.plan.input.size;
    const Rect kept{up(crop.x), up(crop.y), end(crop.right(), stored.width) - up(crop.x),
                    end(crop.bottom(), stored.height) - up(crop.y)};
    // In a picture of a few pixels, those at the edge are too large a share.
    if (smooth_shrink(*resample) < least_shrink_left * by || std::min(kept.width, kept.height) < 32) continue;

    const auto [x, y, width, height] = resample->source;
    resample->source = {(crop.x + x) / by - kept.x, (crop.y + y) / by - kept.y, width / by, height / by};
    stages[0] = Crop{kept};
    route.plan.input.size = {up(stored.width), up(stored.height)};
    route.window = {8 / by, whole(route.plan.input.size)};
    break;
  }
  return route;
}

Route decode_region(Route route) {
  Rect region = leading_crop(route.plan).rect;
  auto& stages = route.plan.stages;
  stages.erase(stages.begin());
  if (!stages.empty()) {
    Rect used = whole(region.size());
    if (auto* resample = std::get_if<Resample>(stages.data())) used = narrow(*resample, region.size());
    if (auto* warp = std::get_if<Warp>(stages.data())) used = narrow(*warp, region.size());
    region = {region.x + used.x, region.y + used.y, used.width, used.height};
  }
  route.window.region = region;
  route.plan.input.size = region.size();
  return route;
}

Route choose_route(const Source& source, const Plan& drawn, bool exact) {
  Route route{{.region = whole(source.stored)}, {{source.stored, source.channels}, {from_exif(source.orientation)}}};
  route.plan.stages.insert(route.plan.stages.end(), drawn.stages.begin(), drawn.stages.end());
  route.plan = exact ? without_idle_stages(std::move(route.plan)) : optimise(std::move(route.plan));
  if (exact) return route;
  return decode_region(source.format == Format::jpeg ? decode_reduced(std::move(route)) : std::move(route));
}

std::string describe(const Route& route) {
  const auto& [eighths, region] = route.window;
  return fmt::format("decode at {}/8 from +{}+{}: {}", eighths, region.x, region.y, describe(route.plan));
}

}  // namespace augmill
