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
    return {.summary = "Changes the size.",
            .example = R"("width": 96, "height": 96, "fit": "pad", "fill_value": 114)",
            .parameters = options.after({
                {"width", &width, "In pixels. Alone, it keeps the aspect.", side_limits},
                {"height", &height, "In pixels. Alone, it keeps the aspect.", side_limits},
                {"shorter", &shorter, "The length of the shorter side; the aspect is kept.", side_limits},
                {"longer", &longer, "The length of the longer side; the aspect is kept.", side_limits},
                {"scale", &scale, "A factor for both sides.", {0.001, 1000}},
                {"buckets", &buckets,
                 "Sizes, each [width, height]. The image is scaled to cover the one of the nearest aspect, and its "
                 "middle is cropped to that size.",
                 side_limits},
                {"fit", Choice{&fit, fit_names},
                 "How to meet both width and height: stretch, crop the middle, or pad. `inside` and `outside` keep "
                 "the aspect and the whole image, at a size that fits in the two or covers them."},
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
