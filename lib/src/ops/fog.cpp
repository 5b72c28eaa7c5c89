#include <algorithm>
#include <cmath>

#include "ops/overlays.hpp"
#include "ops/registry.hpp"
#include "plan/elastic.hpp"
#include "plan/weights.hpp"

namespace augmill::ops {
namespace {

struct FogOp final : Operator {
  Range density{0.2, 0.8}, patchiness{0.4}, blur{0};
  Color color{235, 235, 235};

  Declaration declare() override {
    return {.summary =
                "Adds patchy fog. Each pixel is blended with the fog's colour, and keeps a weight of exp(-depth). The "
                "depth is a smooth log-normal field.",
            .example = R"("density": [0.6, 0.8])",
            .parameters = {
                {"density", &density, "The mean depth of the fog. At 0.7, half of each pixel is hidden.", {0, 10}},
                {"patchiness",
                 &patchiness,
                 "The standard deviation of the depth's logarithm. 0 gives an even haze.",
                 {0, 2}},
                {"color", &color, "The colour of the fog."},
                {"blur",
                 &blur,
                 "The sigma of a Gaussian blur that is applied afterwards, as a fraction of the shorter side.",
                 {0, 0.02}},
            }};
  }

  // Smooth noise with a standard deviation of 1 on each axis.
  static ElasticField clouds(RandomKey key, double size) {
    return ElasticField{ElasticMap{key, 2 / std::numbers::inv_sqrtpi, size}};
  }

  void lower(PlanBuilder& builder) const override {
    const double depth = builder.draw(density), spread = builder.draw(patchiness);
    const auto [w, h] = builder.size();
    const double longer = std::max(w, h), sigma = builder.draw(blur) * std::min(w, h);
    const ElasticField banks = clouds(builder.key("banks"), 0.12), wisps = clouds(builder.key("wisps"), 0.04);
    if (depth > 0)
      add_gradient(builder, 49, color, [&](Point at) {
        const Point place{at.x / longer / 2, at.y / longer};  // Fog lies in level bands.
        const double noise = 0.8 * banks.shift_at(place).x + 0.6 * wisps.shift_at(place).x;
        return 1 - std::exp(-depth * std::exp(spread * (noise - spread / 2)));
      });
    if (sigma == 0) return;
    const std::vector<double> taps = gaussian_taps(std::min(sigma, 150.0));
    builder.add(SeparableFilter{taps, taps, {FillMode::mirror}});
  }
};

}  // namespace

std::unique_ptr<Operator> make_fog() { return std::make_unique<FogOp>(); }

}  // namespace augmill::ops
