#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct ClaheOp final : Operator {
  Range clip_limit{4};
  Size tiles{8, 8};

  Declaration declare() override {
    return {.summary = "Equalizes the lightness tile by tile, with a limit on the contrast, as OpenCV's CLAHE does.",
            .example = R"("clip_limit": 3, "tiles_x": 4, "tiles_y": 4)",
            .parameters = {
                {"clip_limit",
                 &clip_limit,
                 "The limit on each histogram bin, as a multiple of the mean bin. Higher values give more contrast.",
                 {0.01, 256}},
                {"tiles_x", &tiles.width, "The number of tiles across the image.", Limits::whole(1, 256)},
                {"tiles_y", &tiles.height, "The number of tiles down the image.", Limits::whole(1, 256)},
            }};
  }

  void lower(PlanBuilder& builder) const override { builder.add(Clahe{builder.draw(clip_limit), tiles}); }
};

}  // namespace

std::unique_ptr<Operator> make_clahe() { return std::make_unique<ClaheOp>(); }

}  // namespace augmill::ops
