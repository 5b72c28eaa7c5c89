#include "cpu/decode_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "plan/optimise.hpp"
#include "plan/samples.hpp"
#include "plan/weights.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

// The decoder's own shrinking sees one block at a time, which aliases a little. This much is left for the real kernel
// to do.
constexpr double least_shrink_left = 1.2;

// Leaves the Plan starting with a Crop, be it of the whole image.
Crop& leading_crop(Plan& plan) {
  if (plan.stages.empty() || !std::holds_alternative<Crop>(plan.stages.front()))
    plan.stages.insert(plan.stages.begin(), Crop{whole(plan.input.size)});
  return std::get<Crop>(plan.stages.front());
}

// The pixels of an image that a box touches.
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

// Likewise for an affine warp, unless its border shows a far part of the image.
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

// The other stages read all of their input.
template <OneOf<Crop, Pad, Orient, WarpChain, Recolor, SeparableFilter, Effect> Other>
Rect narrow(const Other& /*stage*/, Size input) {
  return whole(input);
}

bool has_fixed_point_kernel(const Stage& stage) {
  return std::visit(
      Overloaded{[](const OneOf<Warp, WarpChain, Recolor> auto&) { return true; },
                 [](const OneOf<Crop, Pad, Orient, Resample, SeparableFilter, Effect> auto&) { return false; }},
      stage);
}

Precision precision_for(const Plan& plan) {
  const auto first_affected = std::ranges::find_if(plan.stages, has_fixed_point_kernel);
  return error_gain({first_affected, plan.stages.end()}) <= most_gain_after_rounding ? Precision::fast
                                                                                     : Precision::exact;
}

}  // namespace

DecodePlan decode_reduced(DecodePlan decoding, Scales scales) {
  if (scales == Scales::full) return decoding;
  const Rect crop = leading_crop(decoding.plan).rect;
  auto& stages = decoding.plan.stages;
  auto* resample = stages.size() > 1 ? std::get_if<Resample>(&stages[1]) : nullptr;
  if (resample == nullptr || error_gain(std::span{stages}.subspan(2)) > most_gain_after_shrinking) return decoding;

  // At 7/8, a block takes as long as it does whole.
  for (int eighths = 1; eighths <= 6; ++eighths) {
    if (scales == Scales::powers_of_two && !std::has_single_bit(static_cast<unsigned>(eighths))) continue;
    // A reduced pixel that is partly outside the crop is left out, so that what the crop removed stays gone.
    const auto up = [&](int at) { return (at * eighths + 7) / 8; };
    const auto end = [&](int at, int length) { return at == length ? up(at) : at * eighths / 8; };
    const Size stored = decoding.plan.input.size;
    const Rect kept{up(crop.x), up(crop.y), end(crop.right(), stored.width) - up(crop.x),
                    end(crop.bottom(), stored.height) - up(crop.y)};
    const double scale = eighths / 8.0;
    // In an image of a few pixels, those at the edge are too large a fraction.
    if (smooth_shrink(*resample) * scale < least_shrink_left || std::min(kept.width, kept.height) < 32) continue;

    const auto [x, y, width, height] = resample->source;
    resample->source = {(crop.x + x) * scale - kept.x, (crop.y + y) * scale - kept.y, width * scale, height * scale};
    stages[0] = Crop{kept};
    decoding.plan.input.size = {up(stored.width), up(stored.height)};
    decoding.window = {eighths, whole(decoding.plan.input.size),
                       scales == Scales::eighths ? Reduction::lowest_frequencies : Reduction::as_libjpeg};
    break;
  }
  return decoding;
}

DecodePlan decode_region(DecodePlan decoding) {
  Rect region = leading_crop(decoding.plan).rect;
  auto& stages = decoding.plan.stages;
  stages.erase(stages.begin());
  if (!stages.empty()) {
    const Rect used = std::visit([&](auto& first) { return narrow(first, region.size()); }, stages.front());
    region = {region.x + used.x, region.y + used.y, used.width, used.height};
  }
  decoding.window.region = region;
  decoding.plan.input.size = region.size();
  return decoding;
}

DecodePlan plan_decoding(const Plan& drawn, bool exact, int orientation, Scales scales) {
  const Orient upright = from_exif(orientation);
  const Shape stored = shape_after(upright, drawn.input);  // A transposition undoes itself.
  Plan plan{stored, {upright}};
  plan.stages.insert(plan.stages.end(), drawn.stages.begin(), drawn.stages.end());
  DecodePlan decoding{{.region = whole(stored.size)}, (exact ? without_identity_stages : optimise)(std::move(plan))};
  if (exact) return decoding;
  decoding.precision = precision_for(decoding.plan);
  return decode_region(decode_reduced(std::move(decoding), scales));
}

std::string describe(const DecodePlan& decoding) {
  const auto& [scale_num, region, reduction] = decoding.window;
  return fmt::format("decode at {}/8 from +{}+{}: {}", scale_num, region.x, region.y, describe(decoding.plan));
}

}  // namespace augmill
