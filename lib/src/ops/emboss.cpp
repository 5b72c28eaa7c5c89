#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct EmbossOp final : Operator {
  Range amount{0.5}, spread{0.5};

  Declaration declare() override {
    return {.summary = "Adds the gradient from upper left to lower right, so that the image looks embossed.",
            .example = R"("amount": 1)",
            .parameters = {
                {"amount", &amount, "The weight of the difference between the two diagonal neighbours.", {0, 10}},
                {"spread",
                 &spread,
                 "The extra weight of the horizontal, vertical and diagonal differences, as a multiple of `amount`.",
                 {0, 10}},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    const double weight = builder.draw(amount), side = weight * builder.draw(spread), corner = weight + side;
    if (weight > 0) builder.add(Convolve{{3, 3}, {-corner, -side, 0, -side, 1, side, 0, side, corner}});
  }
};

}  // namespace

std::unique_ptr<Operator> make_emboss() { return std::make_unique<EmbossOp>(); }

}  // namespace augmill::ops
