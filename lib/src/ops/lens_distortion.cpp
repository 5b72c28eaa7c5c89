#include <cmath>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct LensDistortionOp final : Operator {
  enum class Model : std::uint8_t { radial, camera };
  static constexpr std::array<std::string_view, 2> model_names{"radial", "camera"};

  Range distortion{-0.1, 0.1};
  Model model = Model::radial;
  WarpOptions options;

  Declaration declare() override {
    return {
        .summary = "Bends straight lines around the centre, as a lens does.",
        .example = R"("distortion": 0.4)",
        .parameters = options.after({
            {"distortion",
             &distortion,
             "The coefficient k. Positive values give barrel distortion, and negative values pincushion distortion.",
             {-10, 10}},
            {"model", Choice{&model, model_names},
             "Each pixel is read from the point that is f times as far from the centre. `radial` has f = 1 + k r^2, "
             "where r is 1 at the corners. `camera` has f = 1 + k r^2 + k r^4, where r is 0.5 at the middle of each "
             "side."},
        })};
  }

  void lower(PlanBuilder& builder) const override {
    const double k = builder.draw(distortion), w = builder.size().width, h = builder.size().height;
    if (k == 0) return;
    const Point centre{w / 2, h / 2};
    const double corner = std::sqrt(w * w + h * h) / 2;
    options.warp(builder,
                 model == Model::radial ? LensMap{centre, {corner, corner}, k, 0} : LensMap{centre, {w, h}, k, k},
                 builder.size());
  }
};

}  // namespace

std::unique_ptr<Operator> make_lens_distortion() { return std::make_unique<LensDistortionOp>(); }

}  // namespace augmill::ops
