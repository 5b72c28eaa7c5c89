#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct PosterizeOp final : Operator {
  Range bits{4};

  Declaration declare() override {
    return {.summary = "Clears the low bits of each intensity.",
            .example = R"("bits": 2)",
            .parameters = {{"bits", &bits, "The number of high bits to keep.", Limits::whole(0, 8)}}};
  }

  void lower(PlanBuilder& builder) const override {
    const int kept = builder.draw_whole(bits);
    if (kept < 8 || builder.shape().type != SampleType::u8) apply_curve(builder, PosterizeCurve{kept});
  }
};

}  // namespace

std::unique_ptr<Operator> make_posterize() { return std::make_unique<PosterizeOp>(); }

}  // namespace augmill::ops
