#include <algorithm>
#include <cmath>

#include "ops/overlays.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct SnowOp final : Operator {
  Range flakes{300, 800}, flake_size{0.012}, threshold{110}, gain{1};

  Declaration declare() override {
    return {.summary = "Brightens the darker pixels, as settled snow does, and paints falling flakes.",
            .example = R"("flakes": 500, "flake_size": 0.022, "threshold": 256, "gain": 1.15)",
            .parameters = {
                {"flakes", &flakes, "The number of flakes.", Limits::whole(0, 10000)},
                {"flake_size",
                 &flake_size,
                 "The width of the largest flakes, as a fraction of the shorter side. Most flakes are smaller.",
                 {0, 0.1}},
                {"threshold", &threshold, "Pixels whose HLS lightness is below this level are brightened.", {0, 256}},
                {"gain", &gain, "The factor for the lightness of the brightened pixels.", {0, 100}},
            }};
  }

  void lower(PlanBuilder& builder) const override {
    const Bleach bleach{builder.draw(threshold), builder.draw(gain)};
    if (bleach.gain != 1) builder.add(bleach);

    const auto [w, h] = builder.size();
    const double largest = builder.draw(flake_size) * std::min(w, h) / 2;
    PolygonOverlay fall{.color = {255, 255, 255}};
    const RandomKey source = builder.key("places");
    for (int index = 0, total = builder.draw_whole(flakes); index < total; ++index) {
      const auto uniform = [&](int part) { return source.with(index).with(part).uniform(); };
      const double radius = largest * (0.25 + 0.75 * uniform(0) * uniform(0));
      fall.patches.push_back({regular_polygon({uniform(1) * w, uniform(2) * h}, radius, 8), 0.5 + 0.45 * uniform(3)});
    }
    if (!fall.patches.empty()) builder.add(std::move(fall));
  }
};

}  // namespace

std::unique_ptr<Operator> make_snow() { return std::make_unique<SnowOp>(); }

}  // namespace augmill::ops
