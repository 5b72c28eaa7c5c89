#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct GaussianNoiseOp final : Operator {
  Range sigma{10}, mean{0};
  bool per_channel = true;

  Declaration declare() override {
    return {.summary = "Adds Gaussian noise to each pixel.",
            .example = R"("sigma": [15, 25])",
            .parameters = {
                {"sigma", &sigma, "The standard deviation of the noise, in levels.", {0, 255}},
                {"mean", &mean, "The mean of the noise, in levels.", {-255, 255}},
                {"per_channel", &per_channel, "Give each channel its own noise. A gray image stays gray."},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    const double spread = builder.draw(sigma), shift = builder.draw(mean);
    if (spread > 0 || shift != 0)
      builder.add(GaussianNoise{builder.key("noise"), shift, spread, per_channel && !builder.gray()});
  }
};

}  // namespace

std::unique_ptr<Operator> make_gaussian_noise() { return std::make_unique<GaussianNoiseOp>(); }

}  // namespace augmill::ops
