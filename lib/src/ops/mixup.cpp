#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {

namespace {

// The logarithm of a Gamma variate, by Marsaglia and Tsang. That of a small shape would itself underflow.
double log_of_gamma(RandomKey key, double shape) {
  const auto positive = [](RandomKey one) { return 1 - one.uniform(); };
  if (shape < 1) return log_of_gamma(key, shape + 1) + std::log(positive(key.with("boost"))) / shape;
  const double d = shape - 1.0 / 3;
  for (std::uint64_t attempt = 0;; ++attempt) {
    const RandomKey draw = key.with(attempt);
    const double normal =
        std::sqrt(-2 * std::log(positive(draw.with(0)))) * std::cos(2 * std::numbers::pi * draw.with(1).uniform());
    const double v = std::pow(1 + normal / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(positive(draw.with(2))) < normal * normal / 2 + d * (1 - v + std::log(v)))
      return std::log(d * v);
  }
}

struct MixupOp final : Operator {
  double alpha = 32;
  Range weight;
  std::vector<Step> steps;

  Declaration declare() override {
    return {.summary =
                "Blends in another image, which is first resized to this image's size. The objects of both are kept.",
            .example = R"("weight": 0.6)",
            .parameters =
                {
                    {"alpha",
                     &alpha,
                     "A weight w is drawn from Beta(alpha, alpha). This image gets the larger of w and 1 - w.",
                     {0.001, 1e6}},
                    {"weight",
                     &weight,
                     "The weight w, instead of a draw from Beta. This image gets the larger of w and 1 - w.",
                     {0, 1}},
                    partner_steps_parameter(steps),
                },
            .alternatives = {{{{"alpha"}, {"weight"}}}}};
  }

  [[nodiscard]] Needs needs() const override { return {.partners = 1, .partner_steps = &steps}; }

  void lower(PlanBuilder& builder) const override {
    const RandomKey key = builder.key("weight");
    const double drawn = weight
                             ? pick(key, weight)
                             : 1 / (1 + std::exp(log_of_gamma(key.with(0), alpha) - log_of_gamma(key.with(1), alpha)));
    const double own = rounded(std::max(drawn, 1 - drawn));
    builder.record("weight", own);
    if (own == 1) return;
    PlanBuilder partner = builder.partner(0, steps).value();
    ResizeOptions{}.resize(partner, builder.size());
    builder.paste(std::move(partner), {.place = whole(builder.size()), .opacity = 1 - own});
  }
};

}  // namespace

std::unique_ptr<Operator> make_mixup() { return std::make_unique<MixupOp>(); }

}  // namespace augmill::ops
