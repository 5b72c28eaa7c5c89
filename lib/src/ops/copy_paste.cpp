#include <algorithm>
#include <cmath>

#include "annotation/raster.hpp"
#include "ops/common.hpp"
#include "ops/pasteable.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {

namespace {

MultiPolygon polygons_of(const Region& region) {
  if (const auto* rings = std::get_if<MultiPolygon>(&region)) return *rings;
  if (const auto* rle = std::get_if<RleMask>(&region)) return trace_polygons(*rle);
  if (const auto* box = std::get_if<OrientedBox>(&region)) return {Ring(box->begin(), box->end())};
  return {corners_of(box_of(region))};
}

struct CopyPasteOp final : Operator {
  Range count{1, 3}, scale{1};
  Pasteable pasteable;
  double feather = 0;
  std::vector<Step> steps;

  Declaration declare() override {
    return {.summary =
                "Pastes objects from other images at random places. The parts of objects that they cover lose their "
                "labels.",
            .example = R"("count": 3, "boxes": true)",
            .parameters = {
                {"count", &count, "The number of objects to paste.", Limits::whole(0, 100)},
                {"classes", &pasteable.classes, "Paste only objects of these classes."},
                {"scale",
                 &scale,
                 "The scale factor for each object. An object that would not fit is shrunk until it does.",
                 {0.01, 100}},
                {"feather", &feather, "How far an object's edge fades on either side, in pixels.", {0, 100}},
                {"boxes", &pasteable.boxes, "Also paste objects that have only a box, as rectangles."},
                partner_steps_parameter(steps),
            }};
  }

  [[nodiscard]] Needs needs() const override {
    return {.partners = static_cast<int>(count.high), .partner_steps = &steps, .pasteable = &pasteable};
  }

  // A partner's own steps may leave it nothing to paste, so there are more tries than objects.
  void lower(PlanBuilder& builder) const override {
    constexpr int tries_for_each = 4;
    const int wanted = builder.draw_whole(count);
    for (int number = 0, pasted = 0; pasted < wanted && number < tries_for_each * wanted; ++number) {
      std::optional<PlanBuilder> partner = builder.partner(number, steps, &pasteable);
      if (!partner) return;
      std::vector<Object> objects = partner->objects();
      std::erase_if(objects, [&](const Object& one) {
        return !can_be_pasted(one) || !is_among(pasteable, one.category->name, std::holds_alternative<Box>(one.region));
      });
      if (objects.empty()) continue;
      const RandomKey key = builder.key("object").with(number);
      paste(objects[pick_whole(key, 0, static_cast<int>(objects.size()) - 1)], std::move(*partner), key, builder);
      ++pasted;
    }
  }

  void paste(const Object& object, PlanBuilder partner, RandomKey key, PlanBuilder& builder) const {
    const Size image = builder.size();
    const Box box = box_of(object.region);
    const double drawn = pick(key.with("scale"), scale), margin = feather / drawn;
    const Rect patch =
        pixels_of({box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin}, partner.size());
    const double factor = std::min({drawn, 1.0 * image.width / patch.width, 1.0 * image.height / patch.height});
    const Size size = builder.checked_size(patch.width * factor, patch.height * factor);
    crop_to(partner, patch);
    ResizeOptions{}.resize(partner, size);

    MultiPolygon polygons = polygons_of(object.region);
    for (Ring& ring : polygons)
      for (Point& point : ring)
        point = {(point.x - patch.x) * size.width / patch.width, (point.y - patch.y) * size.height / patch.height};
    const Rect place{pick_whole(key.with("x"), 0, image.width - size.width),
                     pick_whole(key.with("y"), 0, image.height - size.height), size.width, size.height};
    builder.paste(std::move(partner), {.place = place,
                                       .polygons = std::move(polygons),
                                       .object = {object.source, object.record},
                                       .feather = feather});
  }
};

}  // namespace

std::unique_ptr<Operator> make_copy_paste() { return std::make_unique<CopyPasteOp>(); }

}  // namespace augmill::ops
