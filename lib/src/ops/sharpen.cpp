#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"
#include "plan/weights.hpp"

namespace augmill::ops {
namespace {

struct SharpenOp final : Operator {
  Range amount{1}, sigma, kernel_size, darken{0};

  Declaration declare() override {
    return {.summary = "An unsharp mask: pixel + amount * ((1 - darken) * pixel - blurred pixel).",
            .example = R"("amount": [2, 3])",
            .parameters = {
                {"amount", &amount, "How much of the detail is added again.", {0, 100}},
                {"sigma", &sigma, "Of the blur, in pixels. Without it, the blur is a plain mean.", {0.1, 10}},
                {"kernel_size", &kernel_size, "Of the blur. Without it, 3, or with a sigma 2 ceil(3 sigma) + 1.",
                 Limits::odd(3, 61)},
                {"darken", &darken, "Above 0, flat areas lose brightness, as in Albumentations.", {-1, 1}},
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
