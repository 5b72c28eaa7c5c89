#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"
#include "plan/weights.hpp"

namespace augmill::ops {
namespace {

struct SharpenOp final : Operator {
  Range amount{1}, sigma, kernel_size, darken{0};

  Declaration declare() override {
    return {.summary = "Sharpens with an unsharp mask: out = in + amount * ((1 - darken) * in - blurred).",
            .example = R"("amount": [2, 3])",
            .parameters = {
                {"amount", &amount, "The strength of the sharpening.", {0, 100}},
                {"sigma",
                 &sigma,
                 "The standard deviation of a Gaussian blur, in pixels. By default, the blur is a box blur.",
                 {0.1, 10}},
                {"kernel_size", &kernel_size,
                 "The side of the blur's kernel. The default is 3, or 2 * ceil(3 * sigma) + 1 if `sigma` is set.",
                 Limits::odd(3, 61)},
                {"darken", &darken, "Values above 0 darken flat areas, as Albumentations' Sharpen does.", {-1, 1}},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    const double strength = builder.draw(amount), own = 1 - builder.draw(darken);
    const int given_side = builder.draw_whole(kernel_size), box_side = kernel_size ? given_side : 3;
    const auto taps =
        sigma ? gaussian_taps(builder.draw(sigma), given_side) : std::vector<double>(box_side, 1.0 / box_side);
    if (strength == 0) return;
    const int side = static_cast<int>(taps.size());
    Convolve mask{{side, side}};
    for (const double down : taps)
      for (const double across : taps) mask.weights.push_back(-strength * down * across);
    mask.weights[mask.weights.size() / 2] += 1 + strength * own;
    builder.add(std::move(mask));
  }
};

}  // namespace

std::unique_ptr<Operator> make_sharpen() { return std::make_unique<SharpenOp>(); }

}  // namespace augmill::ops
