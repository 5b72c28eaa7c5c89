#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct MedianBlurOp final : Operator {
  Range kernel_size{3};

  Declaration declare() override {
    return {.summary = "Replaces each pixel with the median of a square around it, channel by channel.",
            .example = R"("kernel_size": [5, 7])",
            .parameters = {{"kernel_size", &kernel_size, "The side of the square, in pixels.", Limits::odd(1, 255)}}};
  }

  void lower(PlanBuilder& builder) const override {
    if (const int side = builder.draw_whole(kernel_size); side > 1) builder.add(Median{side});
  }
};

}  // namespace

std::unique_ptr<Operator> make_median_blur() { return std::make_unique<MedianBlurOp>(); }

}  // namespace augmill::ops
