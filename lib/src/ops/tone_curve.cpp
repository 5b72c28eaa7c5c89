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
    const auto next_table = [&] {
      const double a = jittered(first), b = jittered(second);
      return table_of([&](int intensity) {
        const double t = intensity / 255.0, s = 1 - t;
        return 255 * t * (3 * s * (s * a + t * b) + t * t);
      });
    };
    const Lookup::Table red = next_table();
    builder.recolor(per_channel && !builder.gray() ? Lookup{{red, next_table(), next_table()}}
                                                   : Lookup{{red, red, red}});
    builder.record("points", std::move(points));
  }
};

}  // namespace

std::unique_ptr<Operator> make_tone_curve() { return std::make_unique<ToneCurveOp>(); }

}  // namespace augmill::ops
