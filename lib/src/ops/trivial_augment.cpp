#include "ops/policy.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct TrivialAugmentOp final : Operator {
  WarpOptions options{.interpolation = Sampling::nearest};

  Declaration declare() override {
    return {.summary =
                "Applies TrivialAugment (wide): one operation of `rand_augment`, at a uniformly drawn magnitude. The "
                "limits are a shear of 0.99, a shift of 32 pixels, a rotation of 135 degrees, colour factors of 1 +- "
                "0.99, and posterizing to 2 bits. Labels move with the pixels.",
            .example = R"("id": "policy", "interpolation": "bilinear")",
            .parameters = options.after({})};
  }

  void lower(PlanBuilder& builder) const override {
    constexpr PolicyLimits wide{.shear = 0.99, .shift = {32, 32}, .degrees = 135, .factor = 0.99, .bits_lost = 6};
    apply_policy(builder, 1, builder.draw_offset("magnitude", top_magnitude), wide, options);
  }
};

}  // namespace

std::unique_ptr<Operator> make_trivial_augment() { return std::make_unique<TrivialAugmentOp>(); }

}  // namespace augmill::ops
