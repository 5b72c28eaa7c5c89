#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct BoxBlurOp final : Operator {
  Range kernel_size{3};
  FillMode fill_mode = FillMode::mirror;

  Declaration declare() override {
    return {.summary = "Replaces each pixel with the mean of a square around it.",
            .example = R"("kernel_size": [5, 7])",
            .parameters = {{"kernel_size", &kernel_size, "The side of the square, in pixels.", kernel_limits},
                           blur_fill_parameter(fill_mode)}};
  }

  void lower(PlanBuilder& builder) const override {
    const int side = builder.draw_whole(kernel_size);
    const std::vector<double> taps(side, 1.0 / side);
    if (side > 1) builder.add(SeparableFilter{taps, taps, {.mode = fill_mode}});
  }
};

}  // namespace

std::unique_ptr<Operator> make_box_blur() { return std::make_unique<BoxBlurOp>(); }

}  // namespace augmill::ops
