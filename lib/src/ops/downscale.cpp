#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct DownscaleOp final : Operator {
  Range scale{0.25};
  Interpolation down = Interpolation::nearest, up = Interpolation::nearest;
  bool antialias = false;

  Declaration declare() override {
    return {.summary = "Removes detail by shrinking the image and enlarging it again. Masks are unchanged.",
            .parameters = {
                {"scale", &scale, "The factor by which both sides are shrunk.", {0.001, 1}},
                {"down", interpolation_choice(down), "The resampling kernel for shrinking."},
                {"up", interpolation_choice(up), "The resampling kernel for enlarging."},
                {"antialias", &antialias, "Widen the kernel when shrinking, so that fine detail does not alias."},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    const double factor = builder.draw(scale);
    const Size small = builder.checked_size(builder.size().width * factor, builder.size().height * factor);
    if (small != builder.size()) builder.add(ResolutionLoss{small, down, up, antialias});
  }
};

}  // namespace

std::unique_ptr<Operator> make_downscale() { return std::make_unique<DownscaleOp>(); }

}  // namespace augmill::ops
