#include "ops/draft.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct GaussianNoiseOp final : Operator {
  Range sigma{10}, mean{0};
  bool per_channel = true;

  Declaration declare() override {
    return {.summary = "Adds normal noise to each pixel.",
            .example = R"("sigma": [15, 25])",
            .parameters = {
                {"sigma", &sigma, "The standard deviation, in levels.", {0, 255}},
                {"mean", &mean, "In levels.", {-255, 255}},
                {"per_channel", &per_channel, "Give each channel its own noise. A gray picture stays gray."},
            }};
  }

  void lower(Draft& draft) const override {
    const double spread = draft.draw(sigma), shift = draft.draw(mean);
    if (spread > 0 || shift != 0)
      draft.add(GaussianNoise{draft.key("noise"), shift, spread, per_channel && !draft.gray()});
  }
};

}  // namespace

std::unique_ptr<Operator> make_gaussian_noise() { return std::make_unique<GaussianNoiseOp>(); }

}  // namespace augmill::ops
