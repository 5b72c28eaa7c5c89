#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct ChannelMixOp final : Operator {
  std::vector<double> matrix;

  Declaration declare() override {
    return {.summary = "Replaces each channel with a weighted sum of red, green and blue. A gray image is unchanged.",
            .example = R"("matrix": [0.39, 0.77, 0.19, 0.35, 0.69, 0.17, 0.27, 0.53, 0.13])",
            .parameters = {{"matrix",
                            NumberList{&matrix, 9},
                            "Nine weights: three for the new red, three for the new green, and three for the new blue.",
                            {-100, 100}}},
            .required = {{"matrix"}}};
  }

  void lower(PlanBuilder& builder) const override {
    if (builder.gray()) return;
    ChannelMix mix;
    for (std::size_t index = 0; index < matrix.size(); ++index) mix.rows[index / 3][index % 3] = matrix[index];
    builder.recolor(mix);
  }
};

}  // namespace

std::unique_ptr<Operator> make_channel_mix() { return std::make_unique<ChannelMixOp>(); }

}  // namespace augmill::ops
