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

// An element of the group D4, by its name in AlbumentationsX.
Json symmetry(Transform& t, const Json& name, std::string_view key) {
  if (name == "e") return sequence({});
  for (const int turns : {1, 2, 3})
    if (name == fmt::format("r{}", 90 * turns)) return {{"op", "rotate90"}, {"turns", turns}};
  if (name == "h" || name == "v") return flip(name == "h" ? "horizontal" : "vertical");
  if (name == "t") return plain_step("transpose");
  if (name != "hvt") t.refuse_value(key, "e, r90, r180, r270, h, v, t or hvt");
  return sequence(Json::array({plain_step("transpose"), flip("both")}));
}

Json random_rotate90(Transform& t) {
  const std::string_view key = t.whichever({"group_element", "group_elements"});
  if (!t.has(key)) return plain_step("rotate90");
  Json steps;
  for (const Json& name : t.value(key)) steps.push_back(symmetry(t, name, key));
  return one_of(steps);
}

Json square_symmetry(Transform& t) {
  if (t.has("group_element")) return symmetry(t, t.value("group_element"), "group_element");
  return sequence(Json::array({plain_step("rotate90"), Json{{"op", "flip"}, {"p", 0.5}}}));
}

// Adds the sampling and the border. Most warps mirrored the image by default until 2.0.
Json as_warp(Json step, Transform& t, bool once_mirrored = true) {
  const int kernel = t.whole("interpolation", 1);
  step["interpolation"] = kernel == 0 || kernel == 6 ? "nearest" : "bilinear";
  if (kernel == 2 || kernel == 4) t.notice("cubic and Lanczos interpolation are approximated by bilinear");
  if (t.text("rotate_method", "") == "ellipse") t.context().settings["labels"]["box_rule"] = "ellipse";
  t.ignore({"keypoint_remapping_method"});
  if (!t.span("map_resolution_range", {{1, 1}}).is(1)) t.notice("the map has the image's full resolution");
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
    t.notice("the direction of shear differs between Albumentations 1.x releases; check it with `augmill preview`");
  if (int{!x.is(0)} + int{!y.is(0)} + int{!rotate.is(0)} > 1)
    t.notice(
        "the shears are applied one after the other, and before the rotation, which differs little at small angles");
}

Json affine(Transform& t) {
  const auto [scale_x, scale_y] = axis_spans(t, "scale", 1);
  const bool keep_ratio = t.flag("keep_ratio", t.saved_by_x()), expand = t.flag("fit_output", false);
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
    t.omit("keep_size=False has no equivalent in augmill");
  else if (!t.saved_before({2, 0, 0}))
    t.notice("Albumentations 2.x also zooms into the upper left; that is not copied");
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

Json spline_elastic(Transform& t) {
  const auto [rows, columns] = t.pair("control_grid_shape", {{7, 7}});
  return as_warp({{"op", "spline_warp"},
                  {"displacement", t.span("displacement_range", {{0.02, 0.05}})},
                  {"columns", tidy(columns)},
                  {"rows", tidy(rows)}},
                 t);
}

// There each point moves by a normal deviation, of which 2/3 is left between points. A spline leaves 0.24 of its disc's
// radius, and has a further node beyond each edge.
Json piecewise_affine(Transform& t) {
  const bool divided = !t.saved_before({1, 4, 19});  // By 3, once the map was no longer scikit-image's.
  Span deviation = t.span("scale", {{0.03, 0.05}}) * (divided ? 1.0 / 3 : 1);
  if (t.flag("absolute_scale", false)) deviation = deviation * (1 / t.context().side);
  t.ignore({"keypoints_threshold", "mode"});
  t.notice(
      "approximated by a smooth warp whose points move as far; Albumentations 2.x also bunches pixels around the "
      "points, which is not copied");
  return as_warp({{"op", "spline_warp"},
                  {"displacement", (deviation * (2.0 / 3 / 0.24)).clamped(0, 1)},
                  {"columns", t.span("nb_cols", {{4, 4}}) + 2},
                  {"rows", t.span("nb_rows", {{4, 4}}) + 2}},
                 t, false);
}

// Albumentations 2.0.8 fits the spline with one kernel and draws it with another. AlbumentationsX 2.5.1 does not.
Json thin_plate_spline(Transform& t) {
  const int points = t.whole("num_control_points", 4);
  const bool overshoots = !t.saved_before({2, 0, 0}) && !t.saved_by_x();
  if (overshoots && points > 2)
    t.notice(R"(as in Albumentations 2.0.8, the spline overshoots its points; "fit": "exact" bends far less)");
  return as_warp({{"op", "thin_plate_spline"},
                  {"displacement", t.span("scale_range", {{0.2, 0.4}}) * 0.1},
                  {"points", points},
                  {"fit", overshoots ? "albumentations" : "exact"}},
                 t, false);
}

// There alpha multiplies the blurred noise, and here alpha * sigma does.
Json elastic(Transform& t) {
  if (t.has("displacement_range") || (t.saved_by_x() && !t.has("alpha"))) return spline_elastic(t);
  double sigma = std::max(0.5, t.number("sigma", 50));
  if (t.flag("approximate", false)) {
    const auto taps = gaussian_taps(sigma, 17);
    sigma = std::numbers::inv_sqrtpi / 2 / std::inner_product(taps.begin(), taps.end(), taps.begin(), 0.0);
    t.notice("the kernel of 17 pixels is approximated by a Gaussian that smooths as much");
  }
  if (t.flag("same_dxdy", false)) t.omit("same_dxdy has no equivalent in augmill");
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
  if (std::max(-shift.low, shift.high) > 0.5) t.omit("shift_limit has no equivalent in augmill");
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
      Conversion{"RandomRotate90", random_rotate90},
      Conversion{"D4", square_symmetry},
      Conversion{"SquareSymmetry", square_symmetry},
      Conversion{"Affine", affine},
      Conversion{"ShiftScaleRotate", shift_scale_rotate},
      Conversion{"Rotate", [](Transform& t) { return rotation(t, "trim", t.flag("crop_border", false)); }},
      Conversion{"SafeRotate", [](Transform& t) { return rotation(t, "contain", true); }},
      Conversion{"Perspective", perspective},
      Conversion{"IAAPerspective", perspective},
      Conversion{"ElasticTransform", elastic},
      Conversion{"PiecewiseAffine", piecewise_affine},
      Conversion{"ThinPlateSpline", thin_plate_spline},
      Conversion{"GridDistortion", grid_distortion},
      Conversion{"OpticalDistortion", optical_distortion},
  };
  return table;
}

}  // namespace augmill::albumentations
