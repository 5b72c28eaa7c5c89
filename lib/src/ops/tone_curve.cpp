#include <algorithm>

#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct ToneCurveOp final : Operator {
  Range low{0.25}, high{0.75}, sigma{0.1};
  bool per_channel = false;

  Declaration declare() override {
    return {.summary = "A Bezier curve: intensity t, on 0 to 1, becomes 3 (1 - t)^2 t low + 3 (1 - t) t^2 high + t^3.",
            .example = R"("low": 0.1, "high": 0.9, "sigma": 0.2, "per_channel": true)",
            .parameters = {
                {"low", &low, "Below 1/3, it darkens the shadows.", {0, 1}},
                {"high", &high, "Above 2/3, it brightens the highlights.", {0, 1}},
                {"sigma", &sigma, "Of a normal deviation added to both, which then stay within 0 to 1.", {0, 1}},
                {"per_channel", &per_channel, "Draw the deviations for each channel."},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    const double first = builder.draw(low), second = builder.draw(high), spread = builder.draw(sigma);
    std::vector<double> points;
    const auto jittered = [&](double mean) {
      return points.emplace_back(
          rounded(std::clamp(mean + spread * builder.key("points").with(points.size()).bell(), 0.0, 1.0)));
    };
    std::vector<Curve> curves(per_channel ? builder.shape().channels : 1);
    for (Curve& curve : curves) curve = BezierCurve{jittered(first), jittered(second)};
    apply_curves(builder, std::move(curves));
    builder.record("points", std::move(points));
  }
};

}  // namespace

std::unique_ptr<Operator> make_tone_curve() { return std::make_unique<ToneCurveOp>(); }

}  // namespace augmill::ops
