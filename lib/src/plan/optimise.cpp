#include "plan/optimise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "plan/rules.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

bool is_identity(const ColorMap& map, int channels) {
  return std::visit(
      Overloaded{
          [](const HsvShift& shift) {
            return shift == HsvShift{.hue_degrees = 360 * std::round(shift.hue_degrees / 360)};
          },
          [](const Lookup& lookup) {
            Lookup::Table same{};
            std::iota(same.begin(), same.end(), 0);
            return lookup == Lookup{{same, same, same}};
          },
          [&](const ChannelMix& mix) { return mix == ChannelMix{{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, channels}; },
      },
      map);
}

bool is_identity(const Map& map) {
  return std::visit(
      Overloaded{
          [](const Homography& homography) { return homography == Homography{}; },
          [](const ElasticMap& elastic) { return elastic.alpha == 0; },
          [](const SplineMap&) { return false; },
          [](const GridMap& grid) { return grid.x.input == grid.x.output && grid.y.input == grid.y.output; },
          [](const LensMap& lens) { return lens.k1 == 0 && lens.k2 == 0; },
      },
      map);
}

bool is_identity(const Stage& stage, Shape input) {
  return shape_after(stage, input) == input &&
         std::visit(Overloaded{
                        [](const Crop&) { return true; },
                        [](const Pad&) { return true; },
                        [](const Orient& orient) { return orient == Orient{}; },
                        [&](const Resample& resample) { return resample.source == to_box(whole(input.size)); },
                        [](const Warp& warp) { return is_identity(warp.output_to_input); },
                        [](const WarpChain&) { return false; },
                        [&](const Recolor& recolor) {
                          return std::ranges::all_of(recolor.maps,
                                                     [&](const auto& map) { return is_identity(map, input.channels); });
                        },
                        [](const SeparableFilter& filter) { return filter.x.size() == 1 && filter.y.size() == 1; },
                        [](const Effect&) { return false; },
                    },
                    stage);
}

constexpr std::array lossless{rules::join_crops,         rules::join_orients,           rules::join_recolors,
                              rules::crop_before_orient, rules::resample_before_orient, rules::rearrange_before_recolor,
                              rules::crop_into_resample, rules::warp_absorbs_earlier,   rules::warp_absorbs_later};
constexpr double any_gain = std::numeric_limits<double>::infinity();

// Applies the first rule that fits anywhere, unless the later stages would enlarge its error too much.
bool rewrite(Plan& plan, std::span<const rules::Rule> candidates, double most_gain) {
  Shape shape = plan.input;
  for (auto at = plan.stages.begin(); plan.stages.end() - at >= 2; shape = shape_after(*at++, shape))
    for (const rules::Rule rule : candidates) {
      const rules::Replacement replacement = rule({shape, at[0], at[1]});
      if (!replacement || (most_gain != any_gain && error_gain({at + 2, plan.stages.end()}) > most_gain)) continue;
      plan.stages.insert(plan.stages.erase(at, at + 2), replacement->begin(), replacement->end());
      return true;
    }
  return false;
}

// Each rewrite looks at the whole plan again, so one longer than this is taken in pieces.
constexpr std::size_t most_stages = 64;

Plan shortened_in_pieces(Plan plan) {
  const std::vector<Stage> stages = std::exchange(plan.stages, {});
  Shape shape = plan.input;
  for (std::span rest{stages}; !rest.empty();) {
    const std::span piece = rest.first(std::min(most_stages, rest.size()));
    rest = rest.subspan(piece.size());
    for (Stage& stage : optimise_losslessly({shape, {piece.begin(), piece.end()}}).stages)
      shape = shape_after(plan.stages.emplace_back(std::move(stage)), shape);
  }
  return plan;
}

}  // namespace

Plan without_identity_stages(Plan plan) {
  Shape shape = plan.input;
  for (auto stage = plan.stages.begin(); stage != plan.stages.end();) {
    if (is_identity(*stage, shape))
      stage = plan.stages.erase(stage);
    else
      shape = shape_after(*stage++, shape);
  }
  return plan;
}

Plan optimise(Plan plan) {
  using namespace rules;  // NOLINT(*-using-namespace)
  constexpr std::array shrinking{join_resamples, shrink_before_warp};
  constexpr std::array chaining{chain_warps};  // Last, because no shrink moves past a chain.
  if (plan.stages.size() > most_stages) {
    plan = shortened_in_pieces(std::move(plan));
    if (plan.stages.size() > most_stages) return plan;
  }
  for (bool changed = true; changed;) {
    plan = without_identity_stages(std::move(plan));
    changed = rewrite(plan, lossless, any_gain) || rewrite(plan, shrinking, most_gain_after_shrinking) ||
              rewrite(plan, chaining, most_gain_after_chaining);
  }
  return plan;
}

Plan optimise_losslessly(Plan plan) {
  if (plan.stages.size() > most_stages) return shortened_in_pieces(std::move(plan));
  for (bool changed = true; changed;) {
    plan = without_identity_stages(std::move(plan));
    changed = rewrite(plan, lossless, any_gain);
  }
  return plan;
}

double smooth_shrink(const Resample& resample) {
  const auto& [source, size, kernel, antialias] = resample;
  if (!antialias || kernel == Interpolation::nearest) return 0;
  return std::min(source.width / size.width, source.height / size.height);
}

}  // namespace augmill
