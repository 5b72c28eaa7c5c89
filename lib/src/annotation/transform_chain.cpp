#include "annotation/transform_chain.hpp"

#include <algorithm>

#include "annotation/polygon.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

void add_steps(const Stage& stage, std::string_view id, TransformChain& chain) {
  const Size after = shape_after(stage, {chain.to}).size;
  const auto add = [&](const Map& map, Size to, SamplingKind sampling, FillMode fill = FillMode::constant) {
    if (to == chain.to && map == Map{Homography{}}) return;
    chain.steps.push_back({map, chain.to, to, sampling, fill, id});
    chain.to = to;
  };
  const auto add_warp = [&](const Warp& warp) {
    add(warp.output_to_input, warp.size,
        warp.sampling == Sampling::nearest ? SamplingKind::warp_nearest : SamplingKind::warp, warp.border.mode);
  };
  std::visit(Overloaded{
                 [&](const Crop& crop) { add(output_to_input(crop), after, SamplingKind::copy); },
                 [&](const Pad& pad) { add(output_to_input(pad), after, SamplingKind::copy, pad.border.mode); },
                 [&](const Orient& orient) { add(output_to_input(orient, chain.to), after, SamplingKind::copy); },
                 [&](const Resample& resample) {
                   add(output_to_input(resample), after,
                       resample.kernel == Interpolation::nearest ? SamplingKind::resize_nearest : SamplingKind::resize);
                 },
                 add_warp,
                 [&](const WarpChain& fused) { std::ranges::for_each(fused.warps, add_warp); },
                 [](const Recolor&) {},
                 [](const SeparableFilter&) {},
                 [](const Effect&) {},
             },
             stage);
}

bool repeats(FillMode fill) { return fill != FillMode::constant && fill != FillMode::nearest; }

// How far, in pixels, the edge of the output lies outside the input.
double overhang(const GeometricStep& step) {
  constexpr int probes_per_side = 4;
  const Ring corners = corners_of(to_box(whole(step.to)));
  double farthest = 0;
  for (std::size_t side = 0; side < 4; ++side)
    for (int probe = 0; probe < probes_per_side; ++probe) {
      const Point edge = corners[side] + 1.0 * probe / probes_per_side * (corners[(side + 1) % 4] - corners[side]);
      const Point shown = to_input(step.output_to_input, edge);
      farthest = std::max(farthest, length(shown - clamped(shown, step.from)));
    }
  return farthest;
}

}  // namespace

TransformChain chain_of(const Frame& frame, const SampledPlan& sampled) {
  return chain_of(frame, sampled, 0, sampled.plan.stages.size());
}

TransformChain chain_of(const Frame& frame, const SampledPlan& sampled, std::size_t first, std::size_t end) {
  TransformChain chain{.from = frame.size, .to = frame.size};
  add_steps(frame.orientation, {}, chain);
  for (std::size_t index = first; index < end; ++index) {
    const auto step = std::ranges::upper_bound(sampled.steps, index, {}, &SampledStep::stages_end);
    add_steps(sampled.plan.stages[index], step == sampled.steps.end() ? std::string_view{} : step->id, chain);
  }
  return chain;
}

bool mirrors(const TransformChain& chain) {
  bool mirrored = false;
  for (const GeometricStep& step : chain.steps) {
    const auto* map = std::get_if<Homography>(&step.output_to_input);
    if (map == nullptr) continue;
    const Point centre = centre_of(to_box(whole(step.to))), shown = (*map)(centre);
    if (cross((*map)(centre + Point{1, 0}) - shown, (*map)(centre + Point{0, 1}) - shown) < 0) mirrored = !mirrored;
  }
  return mirrored;
}

Border* repeating_border(Stage& stage, Size size) {
  constexpr double harmless_pixels = 10;  // The default elastic stays within this.
  Border* border = nullptr;
  if (auto* pad = std::get_if<Pad>(&stage)) border = &pad->border;
  if (auto* warp = std::get_if<Warp>(&stage)) border = &warp->border;
  if (border == nullptr || !repeats(border->mode)) return nullptr;
  TransformChain chain{.from = size, .to = size};
  add_steps(stage, {}, chain);
  return !chain.steps.empty() && overhang(chain.steps.front()) >= harmless_pixels ? border : nullptr;
}

bool repeats_pixels(const TransformChain& chain) {
  return std::ranges::any_of(chain.steps, repeats, &GeometricStep::fill);
}

}  // namespace augmill
