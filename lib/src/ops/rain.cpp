#include <cmath>

#include "ops/common.hpp"
#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct RainOp final : Operator {
  Range density{0.4, 1}, length{0.125}, width{1}, angle{-15, 15}, opacity{0.15, 0.5}, brightness{0.8};
  Color color{230, 230, 230};

  Declaration declare() override {
    return {
        .summary = "Paints parallel translucent streaks, and dims the image.",
        .example = R"("density": 1.5, "width": 0.7, "angle": [10, 15])",
        .parameters = {
            {"density", &density, "The number of streaks for each pixel of the image's width.", {0, 10}},
            {"length", &length, "The vertical length of a streak, as a fraction of the image's height.", {0.001, 1}},
            {"width", &width, "The width of a streak, in pixels.", {0.1, 50}},
            {"angle",
             &angle,
             "The slant, in degrees from the vertical. With positive values, the rain falls to the right.",
             {-80, 80}},
            {"opacity", &opacity, "The opacity, which is drawn separately for each streak.", {0, 1}},
            {"color", &color, "The colour of the streaks."},
            {"brightness", &brightness, "The factor by which the result is dimmed.", {0, 1}},
        }};
  }

  void lower(PlanBuilder& builder) const override {
    const auto [w, h] = builder.size();
    const double fall = builder.draw(length) * h, drift = fall * std::tan(radians(builder.draw(angle)));
    const double across = builder.draw(width), dimming = builder.draw(brightness);
    PolygonOverlay streaks{.color = builder.to_image_color(color)};
    const RandomKey xs = builder.key("x"), ys = builder.key("y"), opacities = builder.key("opacity");
    for (long index = 0, total = std::lround(builder.draw(density) * w); index < total; ++index) {
      // The middle of a streak is anywhere in the image.
      const double x = xs.with(index).uniform() * w - (drift + across) / 2, y = ys.with(index).uniform() * h - fall / 2;
      streaks.patches.push_back({{{x, y}, {x + across, y}, {x + across + drift, y + fall}, {x + drift, y + fall}},
                                 std::lerp(opacity.low, opacity.high, opacities.with(index).uniform())});
    }
    if (!streaks.patches.empty()) builder.add(std::move(streaks));
    if (dimming != 1) apply_curve(builder, LinearCurve{dimming});
  }
};

}  // namespace

std::unique_ptr<Operator> make_rain() { return std::make_unique<RainOp>(); }

}  // namespace augmill::ops
