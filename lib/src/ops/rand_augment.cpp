#include "ops/policy.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct RandAugmentOp final : Operator {
  Range count{2}, magnitude{9};
  WarpOptions options{.interpolation = Sampling::nearest};

  Declaration declare() override {
    return {.summary =
                "Applies RandAugment, which picks at random from identity, shear x, shear y, translate x, translate y, "
                "rotate, brightness, colour, contrast, sharpness, posterize, solarize, autocontrast and equalize. The "
                "manifest numbers these from 0. Labels move with the pixels.",
            .example = R"("count": 3, "magnitude": 12)",
            .parameters = options.after({
                {"count", &count, "The number of operations to pick, with replacement.", Limits::whole(0, 100)},
                {"magnitude", &magnitude,
                 "The strength. 30 gives a shear of 0.3, a shift of 0.45 of the side, a rotation of 30 degrees, colour "
                 "factors of 1 +- 0.9, and posterizing to 4 bits.",
                 Limits::whole(0, 30)},
            })};
  }

  void lower(PlanBuilder& builder) const override {
    const auto [w, h] = builder.size();
    const PolicyLimits limits{
        .shear = 0.3, .shift = {w * 150.0 / 331, h * 150.0 / 331}, .degrees = 30, .factor = 0.9, .bits_lost = 4};
    const int picks = builder.draw_whole(count);
    apply_policy(builder, picks, builder.draw_whole(magnitude), limits, options);
  }
};

}  // namespace

std::unique_ptr<Operator> make_rand_augment() { return std::make_unique<RandAugmentOp>(); }

}  // namespace augmill::ops
