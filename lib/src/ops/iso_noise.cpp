#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct IsoNoiseOp final : Operator {
  Range intensity{0.1, 0.5}, color_noise{0};

  Declaration declare() override {
    return {.summary =
                "Adds the grain of a camera at high ISO. The HLS lightness L, from 0 to 1, gains intensity * (1 - L) * "
                "Poisson(intensity * the standard deviation of L).",
            .example = R"("intensity": [0.25, 0.35], "color_noise": 9)",
            .parameters = {
                {"intensity",
                 &intensity,
                 "The strength of the grain. Higher values give more and brighter specks.",
                 {0, 2}},
                {"color_noise",
                 &color_noise,
                 "The standard deviation of Gaussian noise that is then added to each channel, in levels.",
                 {0, 255}},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    const double strength = builder.draw(intensity), sigma = builder.draw(color_noise);
    if (strength > 0) builder.add(Speckle{builder.key("specks"), strength});
    if (sigma > 0) builder.add(GaussianNoise{.key = builder.key("noise"), .sigma = sigma});
  }
};

}  // namespace

std::unique_ptr<Operator> make_iso_noise() { return std::make_unique<IsoNoiseOp>(); }

}  // namespace augmill::ops
