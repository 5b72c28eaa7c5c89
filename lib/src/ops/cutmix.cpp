#include <cmath>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {

namespace {

struct CutmixOp final : Operator {
  Range area{0.1, 0.5};
  std::vector<Step> steps;

  Declaration declare() override {
    return {
        .summary =
            "Replaces a rectangle with the same part of another image, which is first resized to this image's size.",
        .example = R"("area": 0.3)",
        .parameters = {{"area",
                        &area,
                        "The rectangle's area, as a fraction of the image. The rectangle has the image's aspect ratio.",
                        {0, 1}},
                       partner_steps_parameter(steps)}};
  }

  [[nodiscard]] Needs needs() const override { return {.partners = 1, .partner_steps = &steps}; }

  void lower(PlanBuilder& builder) const override {
    const Size image = builder.size();
    const double side = std::sqrt(builder.draw(area));
    if (side == 0) return;
    const auto [width, height] = builder.checked_size(side * image.width, side * image.height);
    const Rect place{builder.draw_offset("x", image.width - width), builder.draw_offset("y", image.height - height),
                     width, height};

    PlanBuilder partner = builder.partner(0, steps).value();
    ResizeOptions{}.resize(partner, image);
    crop_to(partner, place);
    builder.paste(std::move(partner), {.place = place});
  }
};

}  // namespace

std::unique_ptr<Operator> make_cutmix() { return std::make_unique<CutmixOp>(); }

}  // namespace augmill::ops
