#include <algorithm>
#include <cmath>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {

namespace {

struct MosaicOp final : Operator {
  enum class Fit : std::uint8_t { cover, none };
  static constexpr std::array<std::string_view, 2> fit_names{"cover", "none"};

  Range width, height, center{0.25, 0.75};
  Fit fit = Fit::cover;
  Color fill_value{114, 114, 114};
  std::vector<Step> steps;

  Declaration declare() override {
    return {.summary = "Arranges this image and three others around a point. This image is at the upper left.",
            .example = R"("width": 144, "height": 96)",
            .parameters =
                {
                    {"width", &width, "The width of the result, in pixels.", side_limits},
                    {"height", &height, "The height of the result, in pixels.", side_limits},
                    {"center",
                     &center,
                     "The point where the four images meet, as a fraction of the side. It is drawn separately for each "
                     "axis.",
                     {0, 1}},
                    {"fit", Choice{&fit, fit_names},
                     "`cover` scales and crops each image to fill its quarter. `none` keeps each image's scale."},
                    fill_value_parameter(fill_value),
                    partner_steps_parameter(steps),
                },
            .required = {{"width"}, {"height"}}};
  }

  [[nodiscard]] Needs needs() const override { return {.partners = 3, .partner_steps = &steps}; }

  void lower(PlanBuilder& builder) const override {
    const Point sides{builder.draw(width), builder.draw(height)};
    const Size size = builder.checked_size(sides.x, sides.y);
    const auto meet = [&](const char* name, int side) {
      const int at = std::max(1, static_cast<int>(std::lround(side * pick(builder.key(name), center))));
      builder.record(name, std::int64_t{at});
      return at;
    };
    const int x = meet("x", size.width), y = meet("y", size.height);
    const std::array<Rect, 4> quarters{
        {{0, 0, x, y}, {x, 0, size.width - x, y}, {0, y, x, size.height - y}, {x, y, size.width - x, size.height - y}}};

    const Rect own = fit_into(builder, quarters[0]);
    pad_to(builder, size, own.x, own.y, {.value = fill_value});
    for (int number = 1; number < 4; ++number) {
      if (quarters[number].size().area() == 0) continue;
      PlanBuilder partner = builder.partner(number, steps).value();
      const Rect place = fit_into(partner, quarters[number]);
      builder.paste(std::move(partner), {.place = place});
    }
  }

  // Returns its place, which has a corner where the four meet.
  Rect fit_into(PlanBuilder& image, Rect quarter) const {
    const auto [w, h] = image.size();
    if (fit == Fit::cover) {
      const double scale = std::max(1.0 * quarter.width / w, 1.0 * quarter.height / h);
      crop_to(image, centred(image.checked_size(quarter.width / scale, quarter.height / scale), image.size()));
      ResizeOptions{}.resize(image, quarter.size());
      return quarter;
    }
    const int across = std::min(w, quarter.width), down = std::min(h, quarter.height);
    const bool is_left = quarter.x == 0, is_upper = quarter.y == 0;
    crop_to(image, {is_left ? w - across : 0, is_upper ? h - down : 0, across, down});
    return {is_left ? quarter.width - across : quarter.x, is_upper ? quarter.height - down : quarter.y, across, down};
  }
};

}  // namespace

std::unique_ptr<Operator> make_mosaic() { return std::make_unique<MosaicOp>(); }

}  // namespace augmill::ops
