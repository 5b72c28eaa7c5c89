#include "plan/optimise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plan/rules.hpp"
#include "util/overloaded.hpp"

namespace augmill {
namespace {

bool is_idle(const ColorMap& map, int channels) {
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

bool is_idle(const Map& map) {
  return std::visit(
      Overloaded{
          [](const Homography& homography) { return homography == Homography{}; },
          [](const ElasticMap& elastic) { return elastic.alpha == 0; },
          [](const GridMap& grid) { return grid.x.input == grid.x.output && grid.y.input == grid.y.output; },
          [](const LensMap& lens) { return lens.k1 == 0 && lens.k2 == 0; },
      },
      map);
}

bool is_idle(const Stage& stage, Shape input) {
  return shape_after(stage, input) == input &&
         std::visit(Overloaded{
                        [](const Crop&) { return true; },
                        [](const Pad&) { return true; },
                        [](const Orient& orient) { return orient == Orient{}; },
                        [&](const Resample& resample) { return resample.source == to_box(whole(input.size)); },
                        [](const Warp& warp) { return is_idle(warp.output_to_input); },
                        [](const WarpChain&) { return false; },
                        [&](const Recolor& recolor) {
                          return std::ranges::all_of(recolor.maps,
                                                     [&](const auto& map) { return is_idle(map, input.channels); });
                        },
                        [](const Filter& filter) { return filter.x.size() == 1 && filter.y.size() == 1; },
                        [](const Effect&) { return false; },
                    },
                    stage);
}

// A gain is about the factor by which something enlarges a small error in its input.
constexpr double unbounded_gain = 1e3;

double gain(const ColorMap& map) {
  return std::visit(Overloaded{
                        [](const HsvShift& shift) {
                          // Added saturation gives nearly gray pixels a hue, which a small error turns; but only
                          // faintly.
                          return std::max(1.0, shift.value) * std::sqrt(std::max(1.0, shift.saturation)) *
                                 (1 + 4 * std::max(0.0, shift.saturation_shift));
                        },
                        [](const Lookup& lookup) {
                          double squares = 0, steepest = 1;
                          for (const Lookup::Table& table : lookup.tables)
                            for (std::size_t level = 1; level < 256; ++level) {
                              const double step = table[level] - table[level - 1];
                              squares += step * step;
                              steepest = std::max(steepest, std::abs(step));
                            }
                          // A picture may have all its levels on the steep part of a curve.
                          return std::max(std::sqrt(squares / (3 * 255)), std::sqrt(steepest));
                        },
                        [](const ChannelMix& mix) {
                          double most = 1;
                          for (const auto& [r, g, b] : mix.rows)
                            most = std::max(most, std::sqrt(r * r + g * g + b * b));
                          return most;
                        },
                    },
                    map);
}

double gain(const Effect& effect) {
  return std::visit(Overloaded{
                        [](const Convolve& convolve) {
                          const auto& w = convolve.weights;
                          return std::max(1.0, std::sqrt(std::inner_product(w.begin(), w.end(), w.begin(), 0.0)));
                        },
                        [](const Median&) { return 1.0; },
                        [](const ContrastAboutMean& contrast) { return std::max(1.0, contrast.factor); },
                        [](const Equalize&) { return unbounded_gain; },
                        [](const AutoContrast&) { return unbounded_gain; },
                        [](const Clahe&) { return unbounded_gain; },
                        [](const GaussianNoise&) { return 1.0; },
                        [](const SaltAndPepper&) { return 1.0; },
                        [](const Erase&) { return 1.0; },
                        [](const JpegLoss&) { return unbounded_gain; },
                    },
                    effect);
}

// Applies the first rule that fits anywhere.
bool rewrite(Plan& plan, std::span<const rules::Rule> candidates, bool approximate) {
  Shape shape = plan.input;
  for (auto at = plan.stages.begin(); plan.stages.end() - at >= 2; shape = shape_after(*at++, shape))
    for (const rules::Rule rule : candidates) {
      const rules::Replacement replacement = rule({shape, at[0], at[1]});
      if (!replacement || (approximate && amplifies_errors({at + 2, plan.stages.end()}))) continue;
      plan.stages.insert(plan.stages.erase(at, at + 2), replacement->begin(), replacement->end());
      return true;
    }
  return false;
}

}  // namespace

Plan without_idle_stages(Plan plan) {
  Shape shape = plan.input;
  for (auto stage = plan.stages.begin(); stage != plan.stages.end();) {
    if (is_idle(*stage, shape))
      stage = plan.stages.erase(stage);
    else
      shape = shape_after(*stage++, shape);
  }
  return plan;
}

Plan optimise(Plan plan) {
  using namespace rules;  // NOLINT(*-using-namespace)
  constexpr std::array lossless{join_crops,         join_orients,           join_recolors,
                                crop_before_orient, resample_before_orient, rearrange_before_recolor,
                                crop_into_resample, warp_absorbs_earlier,   warp_absorbs_later};
  constexpr std::array shrinking{join_resamples, shrink_before_recolor, shrink_before_warp};
  constexpr std::array chaining{chain_warps};  // Last, because no shrink moves past a chain.
  for (bool changed = true; changed;) {
    plan = without_idle_stages(std::move(plan));
    changed = rewrite(plan, lossless, false) || rewrite(plan, shrinking, true) || rewrite(plan, chaining, true);
  }
  return plan;
}

bool amplifies_errors(std::span<const Stage> stages) {
  double total = 1;
  for (const Stage& stage : stages) {
    if (const auto* effect = std::get_if<Effect>(&stage)) total *= gain(*effect);
    if (const auto* recolor = std::get_if<Recolor>(&stage))
      for (const ColorMap& map : recolor->maps) total *= gain(map);
  }
  return total > 2.5;
}

double smooth_shrink(const Resample& resample) {
  const auto& [source, size, kernel, antialias] = resample;
  if (!antialias || kernel == Interpolation::nearest) return 0;
  return std::min(source.width / size.width, source.height / size.height);
}

}  // namespace augmill
