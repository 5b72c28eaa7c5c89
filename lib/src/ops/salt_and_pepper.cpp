#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct SaltAndPepperOp final : Operator {
  Range amount{0.02}, salt{0.5};

  Declaration declare() override {
    return {.summary = "Turns random pixels white or black.",
            .example = R"("amount": [0.03, 0.06])",
            .parameters = {
                {"amount", &amount, "The probability that a pixel is changed.", {0, 1}},
                {"salt", &salt, "The probability that a changed pixel becomes white and not black.", {0, 1}},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    const SaltAndPepper noise{builder.key("noise"), builder.draw(amount), builder.draw(salt)};
    if (noise.amount > 0) builder.add(noise);
  }
};

}  // namespace

std::unique_ptr<Operator> make_salt_and_pepper() { return std::make_unique<SaltAndPepperOp>(); }

}  // namespace augmill::ops
