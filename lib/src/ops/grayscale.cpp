#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct GrayscaleOp final : Operator {
  int channels = 1;

  Declaration declare() override {
    return {
        .summary = "Converts the image to gray: 0.2989 red + 0.587 green + 0.114 blue, rounded.",
        .parameters = {{"channels", &channels, "The number of channels in the result. 3 gives RGB with equal channels.",
                        Limits::odd(1, 3)}}};
  }

  void lower(PlanBuilder& builder) const override {
    if (builder.gray() && channels == 1) return;
    builder.recolor(ChannelMix{{gray_weights, gray_weights, gray_weights}, channels});
  }
};

}  // namespace

std::unique_ptr<Operator> make_grayscale() { return std::make_unique<GrayscaleOp>(); }

}  // namespace augmill::ops
