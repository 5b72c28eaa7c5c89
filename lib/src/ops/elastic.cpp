#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct ElasticOp final : Operator {
  Range alpha{8}, sigma{5};
  WarpOptions options{.fill_mode = FillMode::reflect};

  Declaration declare() override {
    return {
        .summary = "Moves each pixel by a smooth random field.",
        .example = R"("alpha": 8, "sigma": 5)",
        .parameters = options.after({
            {"alpha", &alpha, "The strength. The shift on each axis has an RMS of 0.28 * alpha pixels.", {0, 10000}},
            {"sigma",
             &sigma,
             "The smoothness, in pixels. If alpha is more than twice sigma, the image folds over in places.",
             {0.5, 10000}},
        })};
  }

  void lower(PlanBuilder& builder) const override {
    const ElasticMap map{builder.key("field"), builder.draw(alpha), builder.draw(sigma)};
    if (map.alpha > 0) options.warp(builder, map, builder.size());
  }
};

}  // namespace

std::unique_ptr<Operator> make_elastic() { return std::make_unique<ElasticOp>(); }

}  // namespace augmill::ops
