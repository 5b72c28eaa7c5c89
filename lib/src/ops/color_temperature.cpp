#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "ops/lookup.hpp"
#include "ops/registry.hpp"

namespace augmill::ops {
namespace {

enum class LightSource : std::uint8_t { blackbody, daylight };
enum class TemperatureDraw : std::uint8_t { uniform, half_normal };

constexpr double neutral_kelvin = 6000;

// CIE 1931 x and y, by Krystek's rational fit (Color Research and Application 10, 1985) of CIE 1960 u and v.
Point blackbody_chromaticity(double kelvin) {
  const double u = (0.860117757 + kelvin * (1.54118254e-4 + kelvin * 1.28641212e-7)) /
                   (1 + kelvin * (8.42420235e-4 + kelvin * 7.08145163e-7));
  const double v = (0.317398726 + kelvin * (4.22806245e-5 + kelvin * 4.20481691e-8)) /
                   (1 + kelvin * (-2.89741816e-5 + kelvin * 1.61456053e-7));
  return {3 * u / (2 * u - 8 * v + 4), 2 * v / (2 * u - 8 * v + 4)};
}

// The same for the D illuminants of CIE 15, which start at 4000 K.
Point daylight_chromaticity(double kelvin) {
  const double t = 1000 / std::max(kelvin, 4000.0);
  const double x = kelvin <= 7000 ? 0.244063 + t * (0.09911 + t * (2.9678 - t * 4.6070))
                                  : 0.237040 + t * (0.24748 + t * (1.9018 - t * 2.0064));
  return {x, -0.275 + x * (2.87 - 3 * x)};
}

// The sRGB colour of a middle gray (L* of 50) that has the a* and b* of the light.
std::array<double, 3> tinted_gray(Point light) {
  constexpr double white_x = 0.95047, white_z = 1.08883, middle = (50 + 16) / 116.0;
  const auto at_middle = [](double of_white) { return std::pow(std::cbrt(of_white) - 1 + middle, 3); };
  const double x = white_x * at_middle(light.x / light.y / white_x), y = at_middle(1);
  const double z = white_z * at_middle((1 - light.x - light.y) / light.y / white_z);
  const auto encode = [](double linear) {
    return linear > 0.0031308 ? 1.055 * std::pow(linear, 1 / 2.4) - 0.055 : std::max(0.0, 12.92 * linear);
  };
  return {encode(3.2406 * x - 1.5372 * y - 0.4986 * z), encode(-0.9689 * x + 1.8758 * y + 0.0415 * z),
          encode(0.0557 * x - 0.2040 * y + 1.0570 * z)};
}

struct ColorTemperatureOp final : Operator {
  Range kelvin{4500, 9000};
  LightSource light = LightSource::blackbody;
  TemperatureDraw distribution = TemperatureDraw::uniform;

  Declaration declare() override {
    static constexpr std::array<std::string_view, 2> lights{"blackbody", "daylight"}, draws{"uniform", "half_normal"};
    return {.summary =
                "Tints the image as light of a colour temperature would, by a gain for red and a gain for blue. A gray "
                "image is not changed.",
            .example = R"("kelvin": [3500, 4500])",
            .parameters = {
                {"kelvin", &kelvin, "The temperature. Below about 6500 it reddens, and above it blues.", {3000, 15000}},
                {"light", Choice{&light, lights}, "A black body, or a CIE daylight, which is at least 4000 K."},
                {"distribution", Choice{&distribution, draws},
                 "`half_normal` peaks at the end of `kelvin` that is nearer to 6000. The other end is three standard "
                 "deviations away."},
            }};
  }

  double draw_kelvin(PlanBuilder& builder) const {
    if (distribution == TemperatureDraw::uniform) return builder.draw(kelvin);
    const double share = std::min(1.0, std::abs(builder.key("kelvin").bell()) / 3);
    const bool peaks_low = kelvin.low + kelvin.high >= 2 * neutral_kelvin;
    const double drawn = rounded(std::lerp(kelvin.low, kelvin.high, peaks_low ? share : 1 - share));
    builder.record("kelvin", drawn);
    return drawn;
  }

  void lower(PlanBuilder& builder) const override {
    builder.require_gray_or_rgb();
    const double drawn = draw_kelvin(builder);
    if (builder.gray()) return;
    const auto [red, green, blue] =
        tinted_gray(light == LightSource::blackbody ? blackbody_chromaticity(drawn) : daylight_chromaticity(drawn));
    apply_curves(builder, {LinearCurve{rounded(red / green)}, LinearCurve{}, LinearCurve{rounded(blue / green)}});
  }
};

}  // namespace

std::unique_ptr<Operator> make_color_temperature() { return std::make_unique<ColorTemperatureOp>(); }

}  // namespace augmill::ops
