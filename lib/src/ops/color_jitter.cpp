#include "ops/common.hpp"
#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct ColorJitterOp final : Operator {
  Range brightness{1}, contrast{1}, saturation{1}, hue{0};
  bool random_order = true;

  Declaration declare() override {
    return {
        .summary =
            "Changes brightness, contrast, saturation and hue, as torchvision's ColorJitter does. torchvision's "
            "`brightness=0.4` is [0.6, 1.4] here, and its `hue=0.1` is [-36, 36].",
        .example = R"("brightness": [1.1, 1.4], "contrast": [0.6, 1.4], "saturation": [0.4, 0.8], "hue": [-36, 36])",
        .parameters = {
            {"brightness", &brightness, "The brightness factor. 0 gives black.", {0, 100}},
            {"contrast", &contrast, "The contrast factor. 0 gives the image's mean gray.", {0, 100}},
            {"saturation", &saturation, "The saturation factor. 0 gives a gray image.", {0, 100}},
            {"hue", &hue, "The hue shift, in degrees.", {-360, 360}},
            {"random_order", &random_order, "Apply the four changes in a random order."},
        }};
  }

  void lower(PlanBuilder& builder) const override {
    const double gain = builder.draw(brightness), spread = builder.draw(contrast);
    const double richness = builder.draw(saturation), turn = builder.draw(hue);
    const std::vector<int> order = random_order ? pick_order(builder.key("order"), 4) : std::vector{0, 1, 2, 3};
    if (random_order) builder.record("order", std::vector<double>(order.begin(), order.end()));
    for (const int part : order) {
      if (part == 0 && gain != 1) apply_curve(builder, LinearCurve{gain});
      if (part == 1 && spread != 1) builder.add(ContrastAboutMean{spread});
      if (part == 2 && richness != 1 && !builder.gray()) builder.recolor(away_from_gray(richness));
      if (part == 3 && turn != 0 && !builder.gray()) builder.recolor(HsvShift{.hue_degrees = turn});
    }
  }
};

}  // namespace

std::unique_ptr<Operator> make_color_jitter() { return std::make_unique<ColorJitterOp>(); }

}  // namespace augmill::ops
