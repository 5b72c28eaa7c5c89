#include "plan/optimise.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "util/overloaded.hpp"

namespace augmill {
namespace {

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
                            for (std::size_t intensity = 1; intensity < 256; ++intensity) {
                              const double step = table[intensity] - table[intensity - 1];
                              squares += step * step;
                              steepest = std::max(steepest, std::abs(step));
                            }
                          // An image may have all its intensities on the steep part of a curve.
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
  return std::visit(
      Overloaded{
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
          [](const ResolutionLoss&) { return 1.0; },
          [](const Scatter&) { return 1.0; },
          [](const GradientOverlay& overlay) { return std::max(1.0, 1.0 - std::ranges::min(overlay.opacities)); },
          [](const PolygonOverlay&) { return 1.0; },
          [](const DensityMix&) { return unbounded_gain; },
          [](const Bleach&) { return unbounded_gain; },
          [](const Speckle&) { return unbounded_gain; },  // The least change of the deviation moves specks.
          [](const PcaStretch& stretch) { return std::max(1.0, 1 + std::ranges::max(stretch.weights) / 4); },
      },
      effect);
}

// A repeated edge spreads one row's error over an area.
double gain(const Border& border) { return border.mode == FillMode::nearest ? 3 : 1; }

double gain(const Stage& stage) {
  const auto product = [](const auto& parts, auto gain_of) {
    return std::transform_reduce(parts.begin(), parts.end(), 1.0, std::multiplies{}, gain_of);
  };
  return std::visit(
      Overloaded{
          [](const Crop&) { return 1.25; },  // It may keep the worst part.
          [](const Pad& pad) { return gain(pad.border); },
          [](const Orient&) { return 1.0; },
          [](const Resample&) { return 1.0; },
          [](const Warp& warp) { return gain(warp.border); },
          [&](const WarpChain& chain) {
            return product(chain.warps, [](const Warp& warp) { return gain(warp.border); });
          },
          [&](const Recolor& recolor) { return product(recolor.maps, [](const ColorMap& map) { return gain(map); }); },
          [](const SeparableFilter&) { return 1.0; },
          [](const Effect& effect) { return gain(effect); },
      },
      stage);
}

}  // namespace

double error_gain(std::span<const Stage> stages) {
  double total = 1;
  for (const Stage& stage : stages) total *= gain(stage);
  return total;
}

}  // namespace augmill
