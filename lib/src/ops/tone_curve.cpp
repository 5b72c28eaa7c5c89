#include <algorithm>

#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct ToneCurveOp final : Operator {
  Range low{0.25}, high{0.75}, sigma{0.1};
  bool per_channel = false;

  Declaration declare() override {
    return {.summary =
                "Applies a Bezier tone curve. An intensity t, from 0 to 1, becomes 3 (1 - t)^2 t low + 3 (1 - t) t^2 "
                "high + t^3.",
            .example = R"("low": 0.1, "high": 0.9, "sigma": 0.2, "per_channel": true)",
            .parameters = {
                {"low", &low, "The lower control point. Values below 1/3 darken the shadows.", {0, 1}},
                {"high", &high, "The upper control point. Values above 2/3 brighten the highlights.", {0, 1}},
                {"sigma",
                 &sigma,
                 "The standard deviation of a random offset that is added to `low` and `high`. Both then stay between "
                 "0 and 1.",
                 {0, 1}},
                {"per_channel", &per_channel, "Draw the offsets separately for each channel."},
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
