#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct PcaColorOp final : Operator {
  Range sigma{0.1};

  Declaration declare() override {
    return {.summary =
                "Stretches the image's colours around their mean, along each of their three principal axes. The factor "
                "is 1 + weight * variance, with a random weight and with intensities from 0 to 1.",
            .example = R"("sigma": 5)",
            .parameters = {{"sigma",
                            &sigma,
                            "The standard deviation of the three weights, which are normally distributed.",
                            {0, 100}}}};
  }

  void lower(PlanBuilder& builder) const override {
    const double spread = builder.draw(sigma);
    if (spread == 0) return;
    PcaStretch stretch;
    for (int axis = 0; double& weight : stretch.weights)
      weight = rounded(spread * builder.key("weights").with(axis++).bell());
    builder.record("weights", std::vector(stretch.weights.begin(), stretch.weights.end()));
    builder.add(stretch);
  }
};

}  // namespace

std::unique_ptr<Operator> make_pca_color() { return std::make_unique<PcaColorOp>(); }

}  // namespace augmill::ops
