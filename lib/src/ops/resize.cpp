#include <algorithm>
#include <cmath>

#include <utility>
#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct ResizeOp final : Operator {
  enum class Fit : std::uint8_t { stretch, crop, pad, inside, outside };
  static constexpr std::array<std::string_view, 5> fit_names{"stretch", "crop", "pad", "inside", "outside"};

  Range width, height, shorter, longer, scale;
  SizeList buckets;
  Fit fit = Fit::stretch;
  Color fill_value{};
  ResizeOptions options;

  Declaration declare() override {
    return {
        .summary = "Resizes the image.",
        .example = R"("width": 96, "height": 96, "fit": "pad", "fill_value": 114)",
        .parameters = options.after({
            {"width", &width, "The new width, in pixels. Without `height`, the aspect ratio is kept.", side_limits},
            {"height", &height, "The new height, in pixels. Without `width`, the aspect ratio is kept.", side_limits},
            {"shorter", &shorter, "The new length of the shorter side. The aspect ratio is kept.", side_limits},
            {"longer", &longer, "The new length of the longer side. The aspect ratio is kept.", side_limits},
            {"scale", &scale, "The scale factor for both sides.", {0.001, 1000}},
            {"buckets", &buckets,
             "A list of sizes, each [width, height]. The size with the nearest aspect ratio is chosen. The image is "
             "scaled to cover that size, and cropped to it at the centre.",
             side_limits},
            {"fit", Choice{&fit, fit_names},
             "How to reach both `width` and `height`: `stretch` the image, `crop` it at the centre, or `pad` it. "
             "`inside` and `outside` keep the whole image and its aspect ratio, at a size that fits inside that "
             "rectangle or covers it."},
            {"fill_value", &fill_value, "The colour of the padding."},
        }),
        .required = {{"width", "height", "shorter", "longer", "scale", "buckets"}},
        .alternatives = {{{{"width", "height"}, {"shorter"}, {"longer"}, {"scale"}, {"buckets"}}}},
        .dependencies = {{"fit", {"width", "height"}}}};
  }

  void lower(PlanBuilder& builder) const override {
    if (width && height) {
      const Point target{builder.draw(width), builder.draw(height)};
      fit_to(builder, builder.checked_size(target.x, target.y), fit);
      return;
    }
    if (!buckets.empty()) {
      const Size bucket = nearest_bucket(builder.size());
      fit_to(builder, builder.checked_size(bucket.width, bucket.height), Fit::crop);
      return;
    }
    const auto [w, h] = builder.size();
    const Size size = width     ? scaled(builder, builder.draw(width), w)
                      : height  ? scaled(builder, builder.draw(height), h)
                      : shorter ? scaled(builder, builder.draw(shorter), std::min(w, h))
                      : longer  ? scaled(builder, builder.draw(longer), std::max(w, h))
                                : scaled(builder, builder.draw(scale), 1);
    options.resize(builder, size);
  }

  // The nearest aspect crops the least. Among buckets of one aspect, the nearest area wins.
  [[nodiscard]] Size nearest_bucket(Size image) const {
    const auto ratio = [](double a, double b) { return std::max(a, b) / std::min(a, b); };
    return std::ranges::min(buckets, {}, [&](Size bucket) {
      return std::pair{ratio(1.0 * image.width * bucket.height, 1.0 * image.height * bucket.width),
                       ratio(1.0 * image.width * image.height, 1.0 * bucket.width * bucket.height)};
    });
  }

  // Divides last, so that an exact half rounds up.
  static Size scaled(const PlanBuilder& builder, double times, int over) {
    return builder.checked_size(builder.size().width * times / over, builder.size().height * times / over);
  }

  void fit_to(PlanBuilder& builder, Size target, Fit how) const {
    const auto [w, h] = builder.size();
    const std::int64_t across = std::int64_t{w} * target.height, down = std::int64_t{h} * target.width;
    const bool too_wide = across > down;
    Size size = target;
    if (how == Fit::crop) {
      const Size kept = too_wide ? Size{std::max(1, static_cast<int>(down / target.height)), h}
                                 : Size{w, std::max(1, static_cast<int>(across / target.width))};
      crop_to(builder, centred(kept, builder.size()));
    } else if (how != Fit::stretch) {
      const bool width_decides = too_wide != (how == Fit::outside);
      size = width_decides ? scaled(builder, target.width, w) : scaled(builder, target.height, h);
    }
    options.resize(builder, size);
    if (how == Fit::pad) {
      const Rect place = centred(size, target);
      pad_to(builder, target, place.x, place.y, {.value = fill_value});
    }
  }
};

}  // namespace

std::unique_ptr<Operator> make_resize() { return std::make_unique<ResizeOp>(); }

}  // namespace augmill::ops
