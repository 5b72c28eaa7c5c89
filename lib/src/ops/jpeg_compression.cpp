#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct JpegCompressionOp final : Operator {
  Range quality{50, 90};

  Declaration declare() override {
    return {.summary = "Adds the artefacts of JPEG compression with 4:2:0 chroma subsampling.",
            .example = R"("quality": [5, 15])",
            .parameters = {{"quality", &quality, "The JPEG quality. Lower values give stronger artefacts.",
                            Limits::whole(1, 100)}}};
  }

  void lower(PlanBuilder& builder) const override { builder.add(JpegLoss{builder.draw_whole(quality)}); }
};

}  // namespace

std::unique_ptr<Operator> make_jpeg_compression() { return std::make_unique<JpegCompressionOp>(); }

}  // namespace augmill::ops
