#include <cmath>

#include "ops/common.hpp"
#include "ops/overlays.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

struct IlluminationOp final : Operator {
  enum class Mode : std::uint8_t { linear, corner, spot };
  static constexpr std::array<std::string_view, 3> mode_names{"linear", "corner", "spot"};

  Mode mode = Mode::linear;
  Range strength{-0.2, 0.2}, angle{0, 360}, x{0.1, 0.9}, y{0.1, 0.9}, sigma{0.2, 1};

  Declaration declare() override {
    return {
        .summary = "Lights the image unevenly: out = in * (1 + strength * pattern).",
        .example = R"("strength": [0.6, 0.8], "angle": [-20, 20])",
        .parameters = {
            {"mode", Choice{&mode, mode_names},
             "The pattern. `linear` is a ramp from -1 to 1. `corner` is minus the distance from a random corner, as a "
             "fraction of the diagonal. `spot` is a Gaussian of height 1."},
            {"strength", &strength, "The strength of the pattern. A negative value swaps light and shade.", {-1, 1}},
            {"angle",
             &angle,
             "The direction in which the `linear` ramp rises, in degrees counter-clockwise from the right, as if the "
             "image were "
             "square.",
             {-360, 360}},
            {"x", &x, "The horizontal position of the Gaussian's centre, as a fraction of the width.", {0, 1}},
            {"y", &y, "The vertical position of the Gaussian's centre, as a fraction of the height.", {0, 1}},
            {"sigma", &sigma, "The standard deviation of the Gaussian, as a fraction of the longer side.", {0.05, 10}},
        }};
  }

  void lower(PlanBuilder& builder) const override {
    const double gain = builder.draw(strength), w = builder.size().width, h = builder.size().height;
    if (gain == 0) return;
    const auto light = [&](int nodes, const auto& pattern) {
      add_gradient(builder, nodes, {}, [&](Point at) { return -gain * pattern(at); });
    };
    if (mode == Mode::linear) {
      const Point unit = unit_vector(builder.draw(angle));
      light(2, [&](Point at) {
        return ((2 * at.x / w - 1) * unit.x - (2 * at.y / h - 1) * unit.y) / (std::abs(unit.x) + std::abs(unit.y));
      });
    } else if (mode == Mode::corner) {
      const int corner = builder.draw_offset("corner", 3);  // In reading order.
      const Point source{corner % 2 == 0 ? 0 : w, corner < 2 ? 0 : h};
      light(33, [&](Point at) { return -std::sqrt(squared_distance(at, source) / (w * w + h * h)); });
    } else {
      const Point centre{builder.draw(x) * w, builder.draw(y) * h};
      const double spread = builder.draw(sigma) * std::max(w, h);
      light(65, [&](Point at) { return std::exp(-squared_distance(at, centre) / (2 * spread * spread)); });
    }
  }
};

}  // namespace

std::unique_ptr<Operator> make_illumination() { return std::make_unique<IlluminationOp>(); }

}  // namespace augmill::ops
