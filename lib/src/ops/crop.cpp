#include <fmt/core.h>

#include <algorithm>

#include "ops/common.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct CropOp final : Operator {
  enum class Position : std::uint8_t { center, random };
  static constexpr std::array<std::string_view, 2> position_names{"center", "random"};

  Range width, height, aspect, x, y;
  Position position = Position::center;
  KeepObjects keep_objects = KeepObjects::none;

  Declaration declare() override {
    return {
        .summary =
            "Crops a rectangle. An image that is too small for the rectangle fails, so `pad` small images first. With "
            "`keep_objects` and no size, each edge is placed at random between the objects and the image's border.",
        .example = R"("width": 80, "height": 60, "position": "random")",
        .parameters =
            {
                {"width", &width, "The width of the crop, in pixels.", side_limits},
                {"height", &height, "The height of the crop, in pixels.", side_limits},
                {"aspect", &aspect, "The crop's width divided by its height.", {0.001, 1000}},
                {"position", Choice{&position, position_names}, "Where the crop lies in the image."},
                {"x", &x, "The crop's left edge, in pixels from 0.", margin_limits},
                {"y", &y, "The crop's top edge, in pixels from 0.", margin_limits},
                keep_objects_parameter(keep_objects),
            },
        .required = {{"width", "aspect", "keep_objects"}, {"height", "keep_objects"}},
        .alternatives = {{{{"width"}, {"aspect"}}}, {{{"position"}, {"x", "y"}}}},
        .dependencies = {{"x", {"y"}}, {"y", {"x"}}}};
  }

  [[nodiscard]] std::optional<ValidationError> validate() const override {
    if (height ? width || aspect : !width && !aspect && !x && keep_objects != KeepObjects::none) return std::nullopt;
    return ValidationError{"keep_objects", "a crop needs both a width and a height, or else keep_objects with neither"};
  }

  [[nodiscard]] Needs needs() const override { return {.objects = keep_objects != KeepObjects::none}; }

  void lower(PlanBuilder& builder) const override {
    crop_to(builder, height ? of_given_size(builder) : round_objects(builder));
  }

  Rect round_objects(PlanBuilder& builder) const {
    const Size image = builder.size();
    const Rect kept = pixels_to_keep(builder, keep_objects, image).value_or(whole(image));
    const int left = builder.draw_offset("left", kept.x), top = builder.draw_offset("top", kept.y);
    return {left, top, image.width - left - builder.draw_offset("right", image.width - kept.right()),
            image.height - top - builder.draw_offset("bottom", image.height - kept.bottom())};
  }

  Rect of_given_size(PlanBuilder& builder) const {
    const Size image = builder.size();
    Rect rect{builder.draw_whole(x), builder.draw_whole(y), builder.draw_whole(width), builder.draw_whole(height)};
    if (aspect) rect.width = builder.checked_size(rect.height * builder.draw(aspect), 1).width;
    if (rect.right() > image.width || rect.bottom() > image.height)
      builder.fail(fmt::format("a crop of {}x{}{} does not fit in the image, which is {}x{}", rect.width, rect.height,
                               x ? fmt::format(" at x={}, y={}", rect.x, rect.y) : "", image.width, image.height));
    Rect corners{0, 0, image.width - rect.width + 1, image.height - rect.height + 1};
    if (const auto kept = pixels_to_keep(builder, keep_objects, rect.size())) {
      corners = corners_holding(*kept, rect.size(), image);
      if (!fits_in(*kept, rect.size())) builder.count_missed_crop();
    }
    if (position == Position::random) {
      rect.x = pick_whole(builder.key("x"), corners.x, corners.right() - 1);
      rect.y = pick_whole(builder.key("y"), corners.y, corners.bottom() - 1);
      builder.record("x", std::int64_t{rect.x});
      builder.record("y", std::int64_t{rect.y});
      return rect;
    }
    if (!x) rect = centred(rect.size(), image);
    return {std::clamp(rect.x, corners.x, corners.right() - 1), std::clamp(rect.y, corners.y, corners.bottom() - 1),
            rect.width, rect.height};
  }
};

}  // namespace

std::unique_ptr<Operator> make_crop() { return std::make_unique<CropOp>(); }

}  // namespace augmill::ops
