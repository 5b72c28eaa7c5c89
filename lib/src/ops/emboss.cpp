#include "ops/draft.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct EmbossOp final : Operator {
  Range amount{0.5}, spread{0.5};

  Declaration declare() override {
    return {.summary = "Adds the slope from upper left to lower right, so that the picture looks raised.",
            .example = R"("amount": 1)",
            .parameters = {
                {"amount", &amount, "The weight of the difference between the two diagonal neighbours.", {0, 10}},
                {"spread", &spread, "Adds this multiple of the differences across, down and diagonally.", {0, 10}},
            }};
  }

  void lower(Draft& draft) const override {
    const double weight = draft.draw(amount), side = weight * draft.draw(spread), corner = weight + side;
    if (weight > 0) draft.add(Convolve{{3, 3}, {-corner, -side, 0, -side, 1, side, 0, side, corner}});
  }
};

}  // namespace

std::unique_ptr<Operator> make_emboss() { return std::make_unique<EmbossOp>(); }

}  // namespace augmill::ops
