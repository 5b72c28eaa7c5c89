// Flips, turns and distortions.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "plan/weights.hpp"
#include "recipe/albumentations/transform.hpp"

namespace augmill::albumentations {
namespace {

Json flip(const char* direction) { return {{"op", "flip"}, {"direction", direction}}; }

Json any_flip(Transform& /*t*/) { return one_of(Json::array({flip("horizontal"), flip("vertical"), flip("both")})); }

Json square_symmetry(Transform& /*t*/) {
  return sequence(Json::array({plain_step("rotate90"), Json{{"op", "flip"}, {"p", 0.5}}}));
}

// Adds the sampling and the border. Most warps mirrored the image by default until 2.0.
Json as_warp(Json step, Transform& t, bool once_mirrored = true) {
  const int kernel = t.whole("interpolation", 1);
  step["interpolation"] = kernel == 0 || kernel == 6 ? "nearest" : "bilinear";
  if (kernel == 2 || kernel == 4) t.notice("cubic and Lanczos interpolation are approximated by bilinear");
  if (t.text("rotate_method", "") == "ellipse") t.context().settings["labels"]["box_rule"] = "ellipse";
  t.ignore({"keypoint_remapping_method"});
  return with_border(std::move(step), t, once_mirrored && t.saved_before({2, 0, 0}) ? 4 : 0);
}

// One range for both axes, or {"x": ..., "y": ...}.
std::array<Span, 2> axis_spans(Transform& t, std::string_view key, double neutral) {
  const Json& given = t.value(key);
  const auto axis = [&](const char* name) {
    const Json part = given.is_object() ? given.value(name, Json()) : given;
    return part.is_null() ? Span{neutral, neutral} : t.as_span(part, key);
  };
  return {axis("x"), axis("y")};
}

void add_shear(Json& step, Transform& t, Span rotate) {
  const auto [x, y] = axis_spans(t, "shear", 0);
  // The signs have changed between releases. These are those of 1.3.1, 1.4.18, and 1.4.24 onwards.
  const bool early = t.saved_before({1, 4, 0}), late = !t.saved_before({1, 4, 19});
  step["shear_x"] = x * (late ? -1 : 1);
  step["shear_y"] = y * (late || early ? -1 : 1);
  if (t.saved_before({2, 0, 0}) && (x.middle() != 0 || y.middle() != 0))
    t.notice("the direction of shear differs between 1.x releases: look at a preview");
  if (int{!x.is(0)} + int{!y.is(0)} + int{!rotate.is(0)} > 1)
    t.notice("the shears are applied one after the other, and before the rotation: a small difference at small angles");
}

Json affine(Transform& t) {
  const auto [scale_x, scale_y] = axis_spans(t, "scale", 1);
  const bool keep_ratio = t.flag("keep_ratio", false), expand = t.flag("fit_output", false);
  const Span rotate = t.span("rotate", {{0, 0}});
  Json step = keep_ratio ? Json{{"op", "affine"}, {"scale", scale_x}}
                         : Json{{"op", "affine"}, {"scale_x", scale_x}, {"scale_y", scale_y}};
  add_shear(step, t, rotate);
  step["rotate"] = rotate;
  const std::string_view move = t.whichever({"translate_px", "translate_percent"});
  if (!expand) {  // Fitting the output undoes any translation.
    const auto [x, y] = axis_spans(t, move, 0);
    step[move == "translate_px" ? "shift_x" : "translate_x"] = x;
    step[move == "translate_px" ? "shift_y" : "translate_y"] = y;
  }
  step["expand"] = expand;
  step = as_warp(step, t, false);
  if (!t.flag("balanced_scale", false) || scale_x.low >= 1 || scale_x.high <= 1) return step;
  if (!keep_ratio) {
    t.notice("balanced_scale is approximated by a uniform draw");
    return step;
  }
  Json halves = Json::array({step, step});
  halves[0]["scale"] = Span{scale_x.low, 1};
  halves[1]["scale"] = Span{1, scale_x.high};
  return one_of(halves);
}

Json shift_scale_rotate(Transform& t) {
  const Span shift = t.span("shift_limit", {{-0.0625, 0.0625}}, Lone::either_sign);
  const Span scale = (t.span("scale_limit", {{-0.1, 0.1}}, Lone::either_sign) + 1).clamped(0.001, 1000);
  return as_warp({{"op", "affine"},
                  {"scale", scale},
                  {"rotate", t.span("rotate_limit", {{-45, 45}}, Lone::either_sign)},
                  {"translate_x", t.span("shift_limit_x", shift, Lone::either_sign)},
                  {"translate_y", t.span("shift_limit_y", shift, Lone::either_sign)}},
                 t);
}

Json rotation(Transform& t, const char* option, bool value) {
  // SafeRotate saves the keys of the Affine that it derives from, and uses none of them.
  t.ignore({"rotate", "scale", "shear", "translate_px", "fit_output", "keep_ratio", "balanced_scale"});
  return as_warp({{"op", "affine"}, {"rotate", t.span("limit", {{-90, 90}}, Lone::either_sign)}, {option, value}}, t);
}

// There a corner moves by |N(0, scale)| of the size, and here by U(0, distortion / 2). These have the same mean.
Json perspective(Transform& t) {
  const Span distortion = t.span("scale", {{0.05, 0.1}}, Lone::from_zero) * (4 * std::sqrt(2 / std::numbers::pi));
  t.notice("the corners move uniformly, not normally, by the same mean distance");
  if (!t.flag("keep_size", true))
    t.notice("the image keeps its size, although keep_size is off");
  else if (!t.saved_before({2, 0, 0}))
    t.notice("the further zoom of 2.0.8 into the upper left is not copied");
  const bool fit = t.flag("fit_output", false);
  if (fit) t.notice("fit_output is approximated by moving the corners inward");
  return as_warp({{"op", "perspective"}, {"distortion", distortion.clamped(0, 0.64)}, {"zoom", !fit}}, t, false);
}

// The standard deviation of the noise, before it is blurred.
double noise_spread(Transform& t) {
  const bool always_uniform = t.saved_before({1, 4, 19}) && !t.has("noise_distribution");
  if (always_uniform || t.text("noise_distribution", "gaussian") == "uniform") return std::numbers::inv_sqrt3;
  if (t.saved_before({2, 0, 3})) return 1;
  // It is divided by its largest value, of two for each pixel. This is the mean of the largest of so many.
  const double root = std::sqrt(2 * std::log(4 * std::pow(std::max(t.context().side, 8.0), 2)));
  return 1 / (root - (std::log(2 * std::numbers::pi * root * root) - 2 * std::numbers::egamma) / (2 * root));
}

// Three points, a third of the side from the centre, each move by up to `pixels`. These have the same variances.
Json jittered_triangle(Transform& t, double pixels) {
  t.notice(
      fmt::format("alpha_affine is approximated by an affine step, for images of about {} pixels", t.context().side));
  const double stretch = std::min(0.9, pixels * std::numbers::sqrt2 * 1.5 / t.context().side);
  const Span unit{-1, 1}, scale = unit * stretch + 1, shear = unit * (std::atan(stretch) * 180 / std::numbers::pi);
  const Span shift = unit * std::round(pixels / std::numbers::sqrt2);
  return {{"op", "affine"},   {"scale_x", scale}, {"scale_y", scale}, {"shear_x", shear},
          {"shear_y", shear}, {"shift_x", shift}, {"shift_y", shift}};
}

// There alpha multiplies the blurred noise, and here alpha * sigma does.
Json elastic(Transform& t) {
  double sigma = std::max(0.5, t.number("sigma", 50));
  if (t.flag("approximate", false)) {
    const auto taps = gaussian_taps(sigma, 17);
    sigma = std::numbers::inv_sqrtpi / 2 / std::inner_product(taps.begin(), taps.end(), taps.begin(), 0.0);
    t.notice("the kernel of 17 pixels is approximated by a Gaussian that smooths as much");
  }
  if (t.flag("same_dxdy", false)) t.notice("the two axes get fields of their own, although same_dxdy is on");
  const double alpha = t.number("alpha", 1) * noise_spread(t) / sigma;
  t.notice(fmt::format("alpha is converted so that pixels move as far: {:.2g} pixels RMS on each axis",
                       alpha * std::numbers::inv_sqrtpi / 2));
  Json step = as_warp({{"op", "elastic"}, {"alpha", Span{alpha, alpha}}, {"sigma", Span{sigma, sigma}}}, t);
  if (t.number("alpha_affine", 0) <= 0) return step;
  Json jitter = jittered_triangle(t, t.number("alpha_affine"));
  for (const char* key : {"interpolation", "fill_mode", "fill_value"})
    if (step.contains(key)) jitter[key] = step[key];
  return sequence(Json::array({jitter, step}));
}

Json grid_distortion(Transform& t) {
  const Span fractions = t.span("distort_limit", {{-0.3, 0.3}}, Lone::either_sign) + 1;
  const bool normalized = t.flag("normalized", !t.saved_before({1, 4, 0}));
  if (!normalized && std::abs(fractions.middle() - 1) > 1e-9) t.notice("the distortion is centred on 0");
  const double most = fractions.middle() > 0 ? std::min(0.99, fractions.high / fractions.middle() - 1) : 0.99;
  return as_warp({{"op", "grid_distortion"},
                  {"cells", t.whole("num_steps", 5)},
                  {"distortion", Span{most, most}},
                  {"keep_edges", normalized}},
                 t);
}

Json optical_distortion(Transform& t) {
  const Span shift = t.span("shift_limit", {{0, 0}}, Lone::either_sign);
  if (std::max(-shift.low, shift.high) > 0.5) t.notice("the centre of the distortion does not shift");
  const std::string mode = t.text("mode", "camera");
  if (mode != "camera" && mode != "fisheye") t.refuse_value("mode", "camera or fisheye");
  if (mode == "camera") t.notice("the distortion is centred: Albumentations also moves the image by half a pixel");
  return as_warp({{"op", "lens_distortion"},
                  {"distortion", t.span("distort_limit", {{-0.05, 0.05}}, Lone::either_sign)},
                  {"model", mode == "camera" ? "camera" : "radial"}},
                 t);
}

}  // namespace

std::span<const Conversion> warp_conversions() {
  static constexpr std::array table{
      Conversion{"HorizontalFlip", [](Transform&) { return flip("horizontal"); }},
      Conversion{"TimeReverse", [](Transform&) { return flip("horizontal"); }},
      Conversion{"VerticalFlip", [](Transform&) { return flip("vertical"); }},
      Conversion{"IAAFliplr", [](Transform&) { return flip("horizontal"); }},
      Conversion{"IAAFlipud", [](Transform&) { return flip("vertical"); }},
      Conversion{"Flip", any_flip},
      Conversion{"Transpose", [](Transform&) { return plain_step("transpose"); }},
      Conversion{"RandomRotate90", [](Transform&) { return plain_step("rotate90"); }},
      Conversion{"D4", square_symmetry},
      Conversion{"SquareSymmetry", square_symmetry},
      Conversion{"Affine", affine},
      Conversion{"ShiftScaleRotate", shift_scale_rotate},
      Conversion{"Rotate", [](Transform& t) { return rotation(t, "trim", t.flag("crop_border", false)); }},
      Conversion{"SafeRotate", [](Transform& t) { return rotation(t, "contain", true); }},
      Conversion{"Perspective", perspective},
      Conversion{"IAAPerspective", perspective},
      Conversion{"ElasticTransform", elastic},
      Conversion{"GridDistortion", grid_distortion},
      Conversion{"OpticalDistortion", optical_distortion},
  };
  return table;
}

}  // namespace augmill::albumentations
