#include <algorithm>
#include <cmath>

#include "ops/overlays.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct SunFlareOp final : Operator {
  Range x{0, 1}, y{0, 0.5}, radius{0.5, 0.9}, radius_pixels, strength{2, 4}, ghosts{6, 10};
  Color color{255, 248, 230};

  Declaration declare() override {
    return {.summary =
                "Adds a sun's glare, and faint ghosts of the aperture on the line from the sun through the image's "
                "centre. In the glare, each pixel keeps a weight of exp(-strength * (1 - distance / radius)^4).",
            .example = R"("x": 0.2, "y": 0.15, "strength": 5)",
            .parameters =
                {
                    {"x", &x, "The horizontal position of the sun, as a fraction of the width.", {0, 1}},
                    {"y", &y, "The vertical position of the sun, as a fraction of the height.", {0, 1}},
                    {"radius", &radius, "The radius of the glare, as a fraction of the longer side.", {0.05, 10}},
                    {"radius_pixels", &radius_pixels,
                     "The radius of the glare, in pixels. It is raised to 0.05 of the longer side if it is smaller.",
                     side_limits},
                    {"strength",
                     &strength,
                     "The strength of the glare. Above 3, the sun hides what is behind it.",
                     {0, 100}},
                    {"ghosts", &ghosts, "The number of ghosts.", Limits::whole(0, 100)},
                    {"color", &color, "The colour of the light."},
                },
            .alternatives = {{{{"radius"}, {"radius_pixels"}}}}};
  }

  void lower(PlanBuilder& builder) const override {
    const double w = builder.size().width, h = builder.size().height, longer = std::max(w, h);
    const Point sun{builder.draw(x) * w, builder.draw(y) * h};
    const double reach = radius ? builder.draw(radius) * longer : std::max(builder.draw(radius_pixels), 0.05 * longer);
    const double depth = builder.draw(strength);
    add_gradient(builder, 129, color, [&](Point at) {
      const double nearness = 1 - std::sqrt(squared_distance(at, sun)) / reach;
      return nearness > 0 ? 1 - std::exp(-depth * nearness * nearness * nearness * nearness) : 0;
    });

    PolygonOverlay apertures{.color = builder.to_image_color(color)};
    for (int index = 0, total = builder.draw_whole(ghosts); index < total; ++index) {
      const auto uniform = [&](int part) { return builder.key("apertures").with(index).with(part).uniform(); };
      const double along = 0.3 + 1.7 * uniform(0);  // The middle of the image is at 1.
      const Point centre{std::lerp(sun.x, w / 2, along), std::lerp(sun.y, h / 2, along)};
      apertures.patches.push_back(
          {regular_polygon(centre, longer * (0.01 + 0.07 * uniform(1) * uniform(1)), 6), 0.05 + 0.15 * uniform(2)});
    }
    if (!apertures.patches.empty()) builder.add(std::move(apertures));
  }
};

}  // namespace

std::unique_ptr<Operator> make_sun_flare() { return std::make_unique<SunFlareOp>(); }

}  // namespace augmill::ops
