#include <algorithm>
#include <cmath>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct RandomResizedCropOp final : Operator {
  Range width, height, area{0.08, 1}, aspect{0.75, 1.3333};
  KeepObjects keep_objects = KeepObjects::none;
  ResizeOptions options;

  Declaration declare() override {
    return {
        .summary = "Crops a random rectangle and resizes it. If no rectangle fits in ten tries, it crops the centre.",
        .example = R"("width": 96, "height": 96, "area": [0.2, 0.4])",
        .parameters = options.after({
            {"width", &width, "The width of the result, in pixels.", side_limits},
            {"height", &height, "The height of the result, in pixels.", side_limits},
            {"area", &area, "The rectangle's area, as a fraction of the image.", {0, 1}},
            {"aspect",
             &aspect,
             "The rectangle's width divided by its height. It is drawn log-uniformly.",
             {0.001, 1000}},
            keep_objects_parameter(keep_objects),
        }),
        .required = {{"width"}, {"height"}}};
  }

  [[nodiscard]] Needs needs() const override { return {.objects = keep_objects != KeepObjects::none}; }

  void lower(PlanBuilder& builder) const override {
    const Point target{builder.draw(width), builder.draw(height)};
    const Rect rect = pick_rect(builder);
    builder.record("crop", std::vector{1.0 * rect.x, 1.0 * rect.y, 1.0 * rect.width, 1.0 * rect.height});
    crop_to(builder, rect);
    options.resize(builder, builder.checked_size(target.x, target.y));
  }

  static double side(double length) { return std::max(1.0, std::floor(length + 0.5)); }

  Rect pick_rect(PlanBuilder& builder) const {
    const Size image = builder.size();
    const double w = image.width, h = image.height;
    const auto kept = pixels_to_keep(builder, keep_objects, image);
    const auto placed = [&](double across, double down) {
      const Size size{static_cast<int>(across), static_cast<int>(down)};
      const Rect corners = kept ? corners_holding(*kept, size, image)
                                : Rect{0, 0, image.width - size.width + 1, image.height - size.height + 1};
      return Rect{pick_whole(builder.key("x"), corners.x, corners.right() - 1),
                  pick_whole(builder.key("y"), corners.y, corners.bottom() - 1), size.width, size.height};
    };
    for (int attempt = 0; attempt < (kept ? 100 : 10); ++attempt) {
      const double pixels = w * h * pick(builder.key("area").with(attempt), area);
      const double ratio =
          rounded(aspect.low * std::pow(aspect.high / aspect.low, builder.key("aspect").with(attempt).uniform()));
      const double across = side(std::sqrt(pixels * ratio)), down = side(std::sqrt(pixels / ratio));
      if (across <= w && down <= h && (!kept || (across >= kept->width && down >= kept->height)))
        return placed(across, down);
    }
    if (kept) {
      // The largest in range, at the aspect nearest to that of the objects; and then as much more as they need.
      builder.count_missed_crop();
      const double ratio = std::clamp(1.0 * kept->width / kept->height, aspect.low, aspect.high),
                   pixels = w * h * area.high;
      return placed(std::clamp<double>(side(std::sqrt(pixels * ratio)), kept->width, w),
                    std::clamp<double>(side(std::sqrt(pixels / ratio)), kept->height, h));
    }
    // As much of the centre as has an aspect in the range.
    return centred(
        {static_cast<int>(std::min(w, side(h * aspect.high))), static_cast<int>(std::min(h, side(w / aspect.low)))},
        image);
  }
};

}  // namespace

std::unique_ptr<Operator> make_random_resized_crop() { return std::make_unique<RandomResizedCropOp>(); }

}  // namespace augmill::ops
