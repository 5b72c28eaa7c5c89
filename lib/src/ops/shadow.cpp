#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct ShadowOp final : Operator {
  Range count{1, 2}, corners{5}, darkness{0.5}, x{0, 1}, y{0.5, 1};

  Declaration declare() override {
    return {
        .summary =
            "Darkens random polygons. By default they are in the lower half of the image, where a road would be.",
        .example = R"("corners": 4, "x": [-0.5, 1.5], "y": [0, 1.5])",
        .parameters = {
            {"count", &count, "The number of shadows.", Limits::whole(0, 100)},
            {"corners", &corners, "The number of corners of each polygon. Its edges may cross.", Limits::whole(3, 100)},
            {"darkness", &darkness, "The fraction of the light that each shadow removes.", {0, 1}},
            {"x", &x, "The horizontal position of each corner, as a fraction of the width.", {-1, 2}},
            {"y", &y, "The vertical position of each corner, as a fraction of the height.", {-1, 2}},
        }};
  }

  void lower(PlanBuilder& builder) const override {
    const auto [w, h] = builder.size();
    const int total = builder.draw_whole(count), sides = builder.draw_whole(corners);
    PolygonOverlay shadows;
    for (int index = 0; index < total; ++index) {
      const RandomKey key = builder.key("shadows").with(index);
      auto& patch = shadows.patches.emplace_back();
      patch.opacity = pick(key.with("darkness"), darkness);
      for (int corner = 0; corner < sides; ++corner)
        patch.corners.push_back({w * pick(key.with("x").with(corner), x), h * pick(key.with("y").with(corner), y)});
    }
    if (total > 0) builder.add(std::move(shadows));
  }
};

}  // namespace

std::unique_ptr<Operator> make_shadow() { return std::make_unique<ShadowOp>(); }

}  // namespace augmill::ops
