#include <algorithm>

#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct ChannelShuffleOp final : Operator {
  std::vector<double> order;

  Declaration declare() override {
    return {.summary = "Reorders the red, green and blue channels.",
            .example = R"("order": [2, 0, 1])",
            .parameters = {
                {"order", NumberList{.values = &order, .length = 3, .distinct = true},
                 "Output channel i is input channel order[i]. By default, one of the six orders is picked at random.",
                 Limits::whole(0, 2)}}};
  }

  void lower(PlanBuilder& builder) const override {
    builder.require_gray_or_rgb();
    std::vector<double> sources = order;
    if (sources.empty()) {
      for (const int source : pick_order(builder.key("order"), 3)) sources.push_back(source);
      builder.record("order", sources);
    }
    if (builder.gray() || std::ranges::is_sorted(sources)) return;
    ChannelMix mix;
    for (std::size_t channel = 0; channel < 3; ++channel)
      mix.rows[channel][static_cast<std::size_t>(sources[channel])] = 1;
    builder.recolor(mix);
  }
};

}  // namespace

std::unique_ptr<Operator> make_channel_shuffle() { return std::make_unique<ChannelShuffleOp>(); }

}  // namespace augmill::ops
