#include <algorithm>
#include <cmath>

#include "ops/plan_builder.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct CutoutOp final : Operator {
  Range count{1}, width_fraction{0.1, 0.2}, height_fraction{0.1, 0.2}, width, height, area, aspect{1};
  Color fill_value{};
  bool random_color = false;

  Declaration declare() override {
    return {
        .summary =
            "Paints over random rectangles. Each has its own size, and lies wholly inside the image. Labels are "
            "unchanged.",
        .example = R"("count": [3, 5], "fill_value": 114)",
        .parameters =
            {
                {"count", &count, "The number of rectangles.", Limits::whole(0, 1000)},
                {"width_fraction", &width_fraction, "A rectangle's width, as a fraction of the image's width.", {0, 1}},
                {"height_fraction",
                 &height_fraction,
                 "A rectangle's height, as a fraction of the image's height.",
                 {0, 1}},
                {"width", &width, "A rectangle's width, in pixels.", margin_limits},
                {"height", &height, "A rectangle's height, in pixels.", margin_limits},
                {"area", &area, "A rectangle's area, as a fraction of the image.", {0, 1}},
                {"aspect",
                 &aspect,
                 "A rectangle's width divided by its height. It is used with `area`.",
                 {0.001, 1000}},
                {"fill_value", &fill_value, "The colour of the rectangles."},
                {"random_color", &random_color, "Give each rectangle a random colour."},
            },
        .alternatives = {{{{"width_fraction", "height_fraction"}, {"width", "height"}, {"area", "aspect"}}},
                         {{{"fill_value"}, {"random_color"}}}},
        .dependencies = {{"width", {"height"}}, {"height", {"width"}}, {"aspect", {"area"}}}};
  }

  void lower(PlanBuilder& builder) const override {
    std::vector<Rect> holes;
    std::vector<double> numbers;
    for (int index = 0, total = builder.draw_whole(count); index < total; ++index) {
      const Rect hole = pick_hole(builder.key("holes").with(index), builder.size());
      if (hole.size().area() == 0) continue;
      holes.push_back(hole);
      for (const int number : {hole.x, hole.y, hole.width, hole.height}) numbers.push_back(number);
      if (random_color)
        builder.add(Erase{{hole}, builder.to_image_color(pick_color(builder.key("colors").with(index)))});
    }
    builder.record("holes", std::move(numbers));
    if (!random_color && !holes.empty()) builder.add(Erase{std::move(holes), builder.to_image_color(fill_value)});
  }

  static Color pick_color(RandomKey key) {
    const auto intensity = [&](int channel) {
      return static_cast<std::uint8_t>(pick_whole(key.with(channel), 0, 255));
    };
    return {intensity(0), intensity(1), intensity(2)};
  }

  [[nodiscard]] Point pick_sides(RandomKey key, Size image) const {
    const auto drawn = [&](const Range& range) { return pick(key.with(range.name), range); };
    if (width) return {drawn(width), drawn(height)};
    if (width_fraction) return {drawn(width_fraction) * image.width, drawn(height_fraction) * image.height};
    const double pixels = drawn(area) * image.width * image.height, ratio = drawn(aspect);
    return {std::sqrt(pixels * ratio), std::sqrt(pixels / ratio)};
  }

  [[nodiscard]] Rect pick_hole(RandomKey key, Size image) const {
    const Point sides = pick_sides(key, image);
    const int w = static_cast<int>(std::min<double>(sides.x + 0.5, image.width));
    const int h = static_cast<int>(std::min<double>(sides.y + 0.5, image.height));
    return {pick_whole(key.with("x"), 0, image.width - w), pick_whole(key.with("y"), 0, image.height - h), w, h};
  }
};

}  // namespace

std::unique_ptr<Operator> make_cutout() { return std::make_unique<CutoutOp>(); }

}  // namespace augmill::ops
