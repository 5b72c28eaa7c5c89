// Light and weather.

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "recipe/albumentations/transform.hpp"

namespace augmill::albumentations {
namespace {

// As `key`, or in older files as STEM_lower and STEM_upper.
Span bounds(Transform& t, std::string_view key, const std::string& stem, Span usual) {
  const Span given = t.span(key, usual);
  return Span::between(t.number(stem + "_lower", given.low), t.number(stem + "_upper", given.high));
}

// Left, top, right and bottom, as fractions.
Json with_region(Json step, Transform& t, std::string_view key, Span usual_y) {
  const Json region = t.has(key) ? t.value(key) : Json::array({0, usual_y.low, 1, usual_y.high});
  if (!is_numbers(region, 4)) t.refuse_value(key, "four fractions");
  step["x"] = Span::between(region[0], region[2]);
  step["y"] = Span::between(region[1], region[3]);
  return step;
}

Json random_shadow(Transform& t) {
  return with_region({{"op", "shadow"},
                      {"count", bounds(t, "num_shadows_limit", "num_shadows", {1, 2})},
                      {"corners", t.whole("shadow_dimension", 5)},
                      {"darkness", t.span("shadow_intensity_range", {{0.5, 0.5}})}},
                     t, "shadow_roi", {0.5, 1});
}

// The count of the discs falls with the coefficient f, and their area and opacity rise, so the depth goes with f
// squared. The range keeps its mean.
Json random_fog(Transform& t) {
  constexpr double depth_per_alpha = 6.2;
  const auto [low, high] = bounds(t, "fog_coef_range", "fog_coef", {0.3, 1});
  const Span squares = Span{low * low, high * high} + -(high - low) * (high - low) / 6;
  t.notice("the discs are approximated by drifting fog that hides as much of a square image");
  return {{"op", "fog"},
          {"density", (squares * (depth_per_alpha * t.number("alpha_coef", 0.08))).clamped(0, 10)},
          {"color", 255},
          {"blur", 0.0057}};
}

// There a line is blurred and then added. Here a streak as wide as the blur brightens a middle gray as much.
Json random_rain(Transform& t) {
  const std::map<std::string, double> densities{
      {"default", 1.0 / 3}, {"drizzle", 0.25}, {"heavy", 1}, {"torrential", 2}};
  const auto density = densities.find(t.text("rain_type", "default"));
  if (density == densities.end()) t.refuse_value("rain_type", "default, drizzle, heavy or torrential");
  const double side = t.context().side, length = std::max(1.0, t.number("drop_length", side / 8));
  // OpenCV draws lines of odd widths.
  const double line = std::max(1, t.whole("drop_width", 1) / 2 * 2 + 1),
               width = line + std::max(1, t.whole("blur_value", 7)) - 1;
  const Json given = t.has("drop_color") ? t.color("drop_color") : Json(200);
  const auto brightest = std::ranges::max(given).get<double>();
  Json color;
  for (const Json& channel : given)
    color.push_back(std::lround(std::lerp(128, 255, channel.get<double>() / std::max(brightest, 1.0))));
  const auto degrees = [&](double slant) { return std::atan(slant / length) * 180 / std::numbers::pi; };
  const Span slant = bounds(t, "slant_range", "slant", {-10, 10});
  t.notice("the streaks are approximated, for square images of about " + std::to_string(std::lround(side)) + " pixels");
  return {{"op", "rain"},
          {"density", tidy(density->second)},
          {"length", tidy(std::clamp(length / side, 0.001, 1.0))},
          {"width", tidy(width)},
          {"angle", Span{degrees(slant.low), degrees(slant.high)}.clamped(-80, 80)},
          {"opacity", tidy(std::min(1.0, line / width * brightest / 127))},
          {"color", given.is_array() ? color : color[0]},
          {"brightness", tidy(t.number("brightness_coefficient", 0.7))}};
}

Json random_snow(Transform& t) {
  if (t.text("method", "bleach") != "bleach") t.refuse("only the method bleach has an equivalent in augmill");
  return {{"op", "snow"},
          {"flakes", 0},
          {"threshold", bounds(t, "snow_point_range", "snow_point", {0.1, 0.3}) * 127.5 + 85},
          {"gain", tidy(t.number("brightness_coeff", 2.5))}};
}

// There a disc is laid on for each ten pixels of the radius, so a larger sun is also a stronger one.
Json random_sun_flare(Transform& t) {
  constexpr double depth_per_pixel = 0.0075;
  if (t.text("method", "overlay") != "overlay") t.refuse("only the method overlay has an equivalent in augmill");
  t.ignore({"angle_range", "angle_lower", "angle_upper"});
  t.notice("the glare is approximated by a smooth glare, and the small discs lie on a line through the centre");
  const int radius = t.whole("src_radius", 400);
  return with_region({{"op", "sun_flare"},
                      {"radius_pixels", radius},
                      {"strength", tidy(std::min(100.0, radius * depth_per_pixel))},
                      {"ghosts", bounds(t, "num_flare_circles_range", "num_flare_circles", {6, 10})},
                      {"color", t.has("src_color") ? t.color("src_color") : Json(255)}},
                     t, "flare_roi", {0, 0.5});
}

Json illumination(Transform& t) {
  const std::string mode = t.text("mode", "linear"), effect = t.text("effect_type", "both");
  const Span strength = t.span("intensity_range", {{0.01, 0.2}}), angle = t.span("angle_range", {{0, 360}});
  const Span centre = t.span("center_range", {{0.1, 0.9}}), sigma = t.span("sigma_range", {{0.2, 1}});
  const bool one_spot = t.span("num_spots_range", {{1, 1}}).is(1) && !t.has("gaussian_spots");
  Json step{{"op", "illumination"}, {"mode", mode == "gaussian" ? "spot" : mode}};
  if (mode == "linear") {
    t.notice(
        "the ramp is centred on 1 at every angle, whereas Albumentations also darkens or brightens the whole image at "
        "most angles");
    step["angle"] = angle * -1;
  } else if (mode == "gaussian") {
    if (!one_spot) t.refuse("only a single random spot has an equivalent in augmill");
    step.update({{"x", centre}, {"y", centre}, {"sigma", sigma}});
  }
  Json steps;
  for (const double sign : {1, -1}) {
    step["strength"] = strength * sign;
    if (effect == "both" || effect == (sign > 0 ? "brighten" : "darken")) steps.push_back(step);
  }
  if (steps.empty()) t.refuse_value("effect_type", "brighten, darken or both");
  return one_of(steps);
}

}  // namespace

std::span<const Conversion> weather_conversions() {
  static constexpr std::array table{
      Conversion{"RandomShadow", random_shadow},      Conversion{"RandomFog", random_fog},
      Conversion{"RandomRain", random_rain},          Conversion{"RandomSnow", random_snow},
      Conversion{"RandomSunFlare", random_sun_flare}, Conversion{"Illumination", illumination},
  };
  return table;
}

}  // namespace augmill::albumentations
