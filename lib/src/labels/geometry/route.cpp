#include "labels/geometry/route.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "labels/geometry/ring.hpp"
#include "util/overloaded.hpp"

namespace augmill::labels {
namespace {

void add_moves(const Stage& stage, std::string_view step, Route& route) {
  const Size after = shape_after(stage, {route.to}).size;
  const auto add = [&](const Map& map, Size to, Reading reading, FillMode fill = FillMode::constant) {
    if (to == route.to && map == Map{Homography{}}) return;
    route.moves.push_back({map, route.to, to, reading, fill, step});
    route.to = to;
  };
  const auto add_warp = [&](const Warp& warp) {
    add(warp.output_to_input, warp.size, warp.sampling == Sampling::nearest ? Reading::warp_nearest : Reading::warp,
        warp.border.mode);
  };
  std::visit(Overloaded{
                 [&](const Crop& crop) { add(output_to_input(crop), after, Reading::copy); },
                 [&](const Pad& pad) { add(output_to_input(pad), after, Reading::copy, pad.border.mode); },
                 [&](const Orient& orient) { add(output_to_input(orient, route.to), after, Reading::copy); },
                 [&](const Resample& resample) {
                   add(output_to_input(resample), after,
                       resample.kernel == Interpolation::nearest ? Reading::resize_nearest : Reading::resize);
                 },
                 add_warp,
                 [&](const WarpChain& chain) { std::ranges::for_each(chain.warps, add_warp); },
                 [](const Recolor&) {},
                 [](const Filter&) {},
                 [](const Effect&) {},
             },
             stage);
}

// How far, in pixels, the edge of the output lies outside the input.
double overhang(const Move& move) {
  constexpr int probes_per_side = 4;
  const Ring corners = corners_of(to_box(whole(move.to)));
  double farthest = 0;
  for (std::size_t side = 0; side < 4; ++side)
    for (int probe = 0; probe < probes_per_side; ++probe) {
      const Point edge = corners[side] + 1.0 * probe / probes_per_side * (corners[(side + 1) % 4] - corners[side]);
      const Point shown = to_input(move.output_to_input, edge);
      farthest = std::max(farthest, length(shown - clamped(shown, move.from)));
    }
  return farthest;
}

}  // namespace

Route route_of(const Frame& frame, const Drawing& drawing) {
  Route route{.from = frame.size, .to = frame.size};
  add_moves(frame.to_upright, {}, route);
  for (std::size_t index = 0; index < drawing.plan.stages.size(); ++index) {
    const auto step = std::ranges::find_if(drawing.steps, [&](const DrawnStep& one) { return one.stages_end > index; });
    add_moves(drawing.plan.stages[index], step == drawing.steps.end() ? std::string_view{} : step->id, route);
  }
  return route;
}

bool mirrors(const Route& route) {
  bool mirrored = false;
  for (const Move& move : route.moves) {
    const auto* map = std::get_if<Homography>(&move.output_to_input);
    if (map == nullptr) continue;
    const Point centre = centre_of(to_box(whole(move.to))), shown = (*map)(centre);
    if (cross((*map)(centre + Point{1, 0}) - shown, (*map)(centre + Point{0, 1}) - shown) < 0) mirrored = !mirrored;
  }
  return mirrored;
}

std::optional<std::string> warn_of_repeats(const Route& route) {
  constexpr double harmless_pixels = 10;  // The default elastic stays within this.
  for (const Move& move : route.moves)
    if (move.fill != FillMode::constant && move.fill != FillMode::nearest && overhang(move) >= harmless_pixels)
      return fmt::format(
          "step \"{}\" fills its border with the picture again, and objects there have no labels; "
          "set its fill_mode to \"constant\"",
          move.step);
  return std::nullopt;
}

}  // namespace augmill::labels
