#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"
#include "plan/weights.hpp"

namespace augmill::ops {
namespace {

struct GlassBlurOp final : Operator {
  Range sigma{0.7}, distance{4}, iterations{2};

  Declaration declare() override {
    return {.summary =
                "Imitates frosted glass: blurs the image, gives each pixel the colour of a random neighbour, and blurs "
                "again.",
            .example = R"("distance": 2, "sigma": 0.5)",
            .parameters = {
                {"sigma", &sigma, "The standard deviation of both Gaussian blurs, in pixels.", {0, 150}},
                {"distance", &distance, "The greatest distance to a neighbour on each axis, in pixels.", {0, 1000}},
                {"iterations", &iterations, "The number of times that the pixels are scattered.", Limits::whole(1, 16)},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    const double spread = builder.draw(sigma), reach = builder.draw(distance);
    const auto blur = [&] {
      if (spread == 0) return;
      const std::vector<double> taps = gaussian_taps(spread);
      builder.add(SeparableFilter{taps, taps, {FillMode::mirror}});
    };
    blur();
    for (int pass = 0, passes = builder.draw_whole(iterations); pass < passes && reach > 0; ++pass)
      builder.add(Scatter{builder.key("scatter").with(pass), reach});
    blur();
  }
};

}  // namespace

std::unique_ptr<Operator> make_glass_blur() { return std::make_unique<GlassBlurOp>(); }

}  // namespace augmill::ops
