#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct ZoomOutOp final : Operator {
  Range scale{1, 4};
  Border border;

  Declaration declare() override {
    return {
        .summary = "Puts the image at a random place on a larger canvas, so that objects look smaller after a resize.",
        .example = R"("scale": [1.3, 1.6], "fill_value": 114)",
        .parameters = {
            {"scale", &scale, "The size of the canvas, as a multiple of the image's width and height.", {1, 100}},
            fill_mode_parameter(border.mode),
            fill_value_parameter(border.value),
        }};
  }

  void lower(PlanBuilder& builder) const override {
    const auto [w, h] = builder.size();
    const double factor = builder.draw(scale);
    const Size size = builder.checked_size(w * factor, h * factor);
    const int left = builder.draw_offset("left", size.width - w), top = builder.draw_offset("top", size.height - h);
    pad_to(builder, size, left, top, border);
  }
};

}  // namespace

std::unique_ptr<Operator> make_zoom_out() { return std::make_unique<ZoomOutOp>(); }

}  // namespace augmill::ops
