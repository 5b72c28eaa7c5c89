// With its parameters fixed, each operator lowers to what docs/operators.md and docs/recipes.md say.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "augmill/error.hpp"
#include "catch.hpp"
#include "lower.hpp"
#include "ops/registry.hpp"

using namespace augmill;
using namespace augmill::testing;

namespace {

struct StagesCase {
  const char* step;
  std::vector<Stage> stages;
  Shape input = rgb_input;
};

std::vector<StagesCase> geometry_cases() {
  const Box all{0, 0, 200, 120};
  return {
      {R"({"op": "resize", "shorter": 50})", {Resample{all, {83, 50}}}},
      {R"({"op": "resize", "longer": 50, "interpolation": "bicubic", "antialias": false})",
       {Resample{all, {50, 30}, Interpolation::bicubic, false}}},
      {R"({"op": "resize", "scale": 0.0625})", {Resample{all, {13, 8}}}},
      {R"({"op": "resize", "width": 60, "height": 60, "fit": "crop"})",
       {Crop{{40, 0, 120, 120}}, Resample{{0, 0, 120, 120}, {60, 60}}}},
      {R"({"op": "resize", "width": 100, "height": 65, "fit": "pad", "fill_value": 9})",
       {Resample{all, {100, 60}}, Pad{0, 2, 0, 3, {.value = {9, 9, 9}}}}},
      {R"({"op": "crop", "width": 51, "height": 20})", {Crop{{74, 50, 51, 20}}}},
      {R"({"op": "crop", "x": 3, "y": 4, "height": 20, "aspect": 1.5})", {Crop{{3, 4, 30, 20}}}},
      {R"({"op": "pad", "left": 1, "bottom": 4, "fill_mode": "wrap"})", {Pad{1, 0, 0, 4, {FillMode::wrap}}}},
      {R"({"op": "pad", "width_multiple": 32, "height": 125})", {Pad{12, 2, 12, 3}}},
      {R"({"op": "pad", "top": 1, "fill_value": [255, 0, 0]})", {Pad{0, 1, 0, 0, {.value = {76, 76, 76}}}}, gray_input},
      {R"({"op": "crop_and_pad", "left": -0.1, "top": 0.25, "unit": "fraction", "keep_size": true})",
       {Crop{{20, 0, 180, 120}}, Pad{0, 30, 0, 0}, Resample{{0, 0, 180, 150}, {200, 120}}}},
      // No square has all of the area, so this falls back to the centre.
      {R"({"op": "random_resized_crop", "width": 32, "height": 24, "area": 1, "aspect": 1})",
       {Crop{{40, 0, 120, 120}}, Resample{{0, 0, 120, 120}, {32, 24}}}},
      {R"({"op": "flip"})", {Orient{.flip_x = true}}},
      {R"({"op": "flip", "direction": "vertical"})", {Orient{.flip_y = true}}},
      {R"({"op": "rotate90", "turns": 1})", {Orient{.transpose = true, .flip_y = true}}},
      {R"({"op": "rotate90", "turns": 2})", {Orient{.flip_x = true, .flip_y = true}}},
      {R"({"op": "rotate90", "turns": -1})", {Orient{.transpose = true, .flip_x = true}}},
      {R"({"op": "transpose"})", {Orient{.transpose = true}}},
      {R"({"op": "one_of", "steps": [{"op": "flip"}, {"op": "transpose"}], "weights": [0, 1]})",
       {Orient{.transpose = true}}},
      {R"({"op": "some_of", "count": 2, "steps": [{"op": "flip"}, {"op": "transpose"}]})",
       {Orient{.flip_x = true}, Orient{.transpose = true}}},
      // The crop sees the transposed size.
      {R"({"op": "sequence", "steps": [{"op": "transpose"}, {"op": "crop", "width": 20, "height": 180}]})",
       {Orient{.transpose = true}, Crop{{50, 10, 20, 180}}}},
  };
}

std::vector<StagesCase> pixel_cases() {
  const std::array luma{0.2989, 0.587, 0.114};
  const std::vector fifths(5, 0.2);
  return {
      {R"({"op": "hsv", "hue": 30, "saturation": 2, "value_shift": 0.25})", {Recolor{{HsvShift{30, 2, 1, 0, 0.25}}}}},
      {R"({"op": "hsv", "hue": 30, "value": 2})", {Recolor{{HsvShift{.value = 2}}}}, gray_input},
      {R"({"op": "color_jitter", "contrast": 2, "hue": 9, "random_order": false})",
       {ContrastAboutMean{2}, Recolor{{HsvShift{9}}}}},
      {R"({"op": "grayscale"})", {Recolor{{ChannelMix{{luma, luma, luma}, 1}}}}},
      {R"({"op": "channel_shuffle", "order": [2, 0, 1]})",
       {Recolor{{ChannelMix{{{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}}}}}}},
      {R"({"op": "channel_mix", "matrix": [1, 2, 3, 0, 1, 0, 0, -1, 2]})",
       {Recolor{{ChannelMix{{{{1, 2, 3}, {0, 1, 0}, {0, -1, 2}}}}}}}},
      {R"({"op": "equalize"})", {Equalize{}}},
      {R"({"op": "autocontrast", "cutoff": 0.1})", {AutoContrast{0.1}}},
      {R"({"op": "clahe", "clip_limit": 3, "tiles_x": 4, "tiles_y": 2})", {Clahe{3, {4, 2}}}},
      {R"({"op": "box_blur", "kernel_size": 5})", {SeparableFilter{fifths, fifths, {FillMode::mirror}}}},
      {R"({"op": "motion_blur", "length": 5, "angle": 90})", {Convolve{{1, 5}, fifths}}},
      {R"({"op": "motion_blur", "length": 4, "angle": 0})", {Convolve{{5, 1}, {0.125, 0.25, 0.25, 0.25, 0.125}}}},
      {R"({"op": "median_blur", "kernel_size": 5})", {Median{5}}},
      {R"({"op": "emboss", "amount": 1, "spread": 0.5})",
       {Convolve{{3, 3}, {-1.5, -0.5, 0, -0.5, 1, 0.5, 0, 0.5, 1.5}}}},
      {R"({"op": "sharpen", "amount": 9, "darken": 0.5})", {Convolve{{3, 3}, {-1, -1, -1, -1, 4.5, -1, -1, -1, -1}}}},
      {R"({"op": "gaussian_noise", "sigma": 7, "mean": 2})", {GaussianNoise{{}, 2, 7, true}}},
      {R"({"op": "salt_and_pepper", "amount": 0.1, "salt": 0.25})", {SaltAndPepper{{}, 0.1, 0.25}}},
      {R"({"op": "cutout", "width": 200, "height": 120, "fill_value": [1, 2, 3]})",
       {Erase{{{0, 0, 200, 120}}, {1, 2, 3}}}},
      {R"({"op": "jpeg_compression", "quality": 30})", {JpegLoss{30}}},
      {R"({"op": "downscale", "up": "bicubic"})",
       {ResolutionLoss{{50, 30}, Interpolation::nearest, Interpolation::bicubic}}},
      {R"({"op": "grid_dropout", "columns": 2, "rows": 1, "random_offset": false})",
       {Erase{{{0, 0, 50, 60}, {100, 0, 50, 60}}}}},
      {R"({"op": "illumination", "strength": 0.5, "angle": 0})", {GradientOverlay{{2, 2}, {0.5, -0.5, 0.5, -0.5}}}},
      {R"({"op": "snow", "flakes": 0, "gain": 2})", {Bleach{110, 2}}},
  };
}

struct CurveCase {
  const char* step;
  double (*formula)(int intensity, int channel);
};

constexpr std::array curve_cases{
    CurveCase{R"({"op": "brightness_contrast", "brightness": 7, "contrast": 1.3, "pivot": 100})",
              [](int v, int) { return (v - 100) * 1.3 + 107; }},
    CurveCase{R"({"op": "color_jitter", "brightness": 1.3})", [](int v, int) { return v * 1.3; }},
    CurveCase{R"({"op": "gamma", "gamma": 0.5})", [](int v, int) { return std::sqrt(255.0 * v); }},
    CurveCase{R"({"op": "rgb_shift", "red": -20, "blue": 20})", [](int v, int c) { return v + 20.0 * (c - 1); }},
    CurveCase{R"({"op": "posterize", "bits": 3})", [](int v, int) { return 32 * std::floor(v / 32.0); }},
    CurveCase{R"({"op": "solarize", "threshold": 90})", [](int v, int) { return v < 90 ? v : 255.0 - v; }},
    CurveCase{R"({"op": "tone_curve", "low": 0, "high": 0, "sigma": 0})",
              [](int v, int) { return v * v * v / 65025.0; }},
    CurveCase{R"({"op": "invert"})", [](int v, int) { return 255.0 - v; }},
};

// On the continuous grid, where the centre of the input is (100, 60).
struct WarpCase {
  const char* step;
  Point output, input;
  Size size = rgb_input.size;
};

constexpr std::array warp_cases{
    WarpCase{R"({"op": "affine", "rotate": 90})", {100, 50}, {110, 60}},
    WarpCase{R"({"op": "affine", "rotate": 90, "expand": true})", {0, 0}, {200, 0}, {120, 200}},
    WarpCase{R"({"op": "affine", "shear_x": 45})", {110, 70}, {100, 70}},
    WarpCase{R"({"op": "affine", "scale_x": 2, "rotate": 90, "translate_x": 0.1})", {120, 40}, {110, 60}},
    WarpCase{R"({"op": "affine", "matrix": [2, 0, 1, 0, 1, -3, 0, 0]})", {10.5, 10.5}, {21.5, 7.5}},
    WarpCase{R"({"op": "perspective", "start_points": [[0, 0], [90, 0], [90, 90], [0, 90]],
                 "end_points": [[5, 1], [80, 9], [70, 95], [2, 88]]})",
             {70.5, 95.5},
             {90.5, 90.5}},
    WarpCase{R"({"op": "grid_distortion", "distortion": 0.6, "keep_edges": true})", {200, 120}, {200, 120}},
    WarpCase{R"({"op": "lens_distortion", "distortion": 0.4})", {200, 120}, {240, 144}},
    WarpCase{R"({"op": "lens_distortion", "distortion": 0.4, "model": "camera"})", {200, 60}, {212.5, 60}},
};

constexpr const char* elastic_step = R"({"op": "elastic", "alpha": 9, "sigma": 4, "interpolation": "nearest"})";
constexpr const char* blur_step = R"({"op": "gaussian_blur", "sigma_x": 2, "sigma_y": 0.5, "kernel_size": 7})";

// Noise keys are no part of a formula.
std::vector<Stage> without_keys(std::vector<Stage> stages) {
  for (Stage& stage : stages) {
    Effect* const effect = std::get_if<Effect>(&stage);
    if (auto* noise = std::get_if<GaussianNoise>(effect)) noise->key = {};
    if (auto* noise = std::get_if<SaltAndPepper>(effect)) noise->key = {};
  }
  return stages;
}

template <class Primitive>
Primitive only_stage(const char* step) {
  const Plan plan = lower(step);
  REQUIRE(plan.stages.size() == 1);
  return std::get<Primitive>(plan.stages.front());
}

}  // namespace

TEST_CASE("every operator in the registry has a formula here") {
  std::set<std::string_view> covered;
  const auto cover = [&](const char* step) { covered.insert(recipe_of(step).pipeline->steps.front().name); };
  for (const auto& one : geometry_cases()) cover(one.step);
  for (const auto& one : pixel_cases()) cover(one.step);
  for (const auto& one : curve_cases) cover(one.step);
  for (const auto& one : warp_cases) cover(one.step);
  for (const char* step : {elastic_step, blur_step}) cover(step);
  // These are random whatever their values, so tests/cli/test_operators_{weather,policies}.py test their pixels.
  covered.insert({"zoom_out", "spline_warp", "pca_color", "glass_blur", "iso_noise", "shadow", "fog", "rain",
                  "sun_flare", "rand_augment", "trivial_augment"});
  // tests/cli/test_import_arrays.py compares these with Albumentations.
  covered.insert({"color_temperature", "he_stain", "thin_plate_spline"});
  // These need other images, which tests/cli/test_mixing.py has.
  covered.insert({"mosaic", "mixup", "cutmix", "copy_paste"});
  for (const ops::Entry& entry : ops::registry) {
    INFO(std::string{entry.name});
    CHECK(covered.contains(entry.name));
  }
}

TEST_CASE("an operator lowers to the primitives of its formula") {
  for (const auto& cases : {geometry_cases(), pixel_cases()})
    for (const StagesCase& expected : cases) {
      const Plan plan = lower(expected.step, expected.input);
      INFO(expected.step << " gives " << describe(plan));
      CHECK((without_keys(plan.stages) == expected.stages));
    }
}

TEST_CASE("a tone curve is its formula, rounded and clipped") {
  for (const CurveCase& expected : curve_cases) {
    INFO(expected.step);
    const auto lookup = std::get<Lookup>(only_stage<Recolor>(expected.step).maps.at(0));
    double worst = 0;
    for (int channel = 0; channel < 3; ++channel)
      for (int v = 0; v < 256; ++v)
        worst =
            std::max(worst, std::abs(lookup.tables[channel][v] - std::clamp(expected.formula(v, channel), 0.0, 255.0)));
    CHECK(worst < 0.500001);
  }
}

TEST_CASE("a warp shows at a point of its output the point of the input that its formula names") {
  for (const WarpCase& expected : warp_cases) {
    INFO(expected.step);
    const auto warp = only_stage<Warp>(expected.step);
    const Point shown = to_input(warp.output_to_input, expected.output);
    CHECK(shown.x == Approx(expected.input.x).margin(1e-6));
    CHECK(shown.y == Approx(expected.input.y).margin(1e-6));
    CHECK((warp.size == expected.size));
  }
}

TEST_CASE("elastic hands its parameters to the field") {
  const auto warp = only_stage<Warp>(elastic_step);
  const auto& field = std::get<ElasticMap>(warp.output_to_input);
  CHECK(field.alpha == 9);
  CHECK(field.sigma == 4);
  CHECK(warp.sampling == Sampling::nearest);
}

TEST_CASE("the taps of gaussian_blur are a normalised Gaussian on each axis") {
  const auto filter = only_stage<SeparableFilter>(blur_step);
  for (const auto& [taps, sigma] : {std::pair{filter.x, 2.0}, std::pair{filter.y, 0.5}}) {
    REQUIRE(taps.size() == 7);
    CHECK(std::accumulate(taps.begin(), taps.end(), 0.0) == Approx(1));
    for (int d = -3; d <= 3; ++d) CHECK(taps[d + 3] / taps[3] == Approx(std::exp(-d * d / (2 * sigma * sigma))));
  }
}

TEST_CASE("a step that changes nothing adds no stage") {
  for (const char* step :
       {R"({"op": "resize", "scale": 1})", R"({"op": "crop", "width": 200, "height": 120})",
        R"({"op": "pad", "width": 50})", R"({"op": "rotate90", "turns": 0})", R"({"op": "affine"})",
        R"({"op": "elastic", "alpha": 0})", R"({"op": "hsv"})", R"({"op": "gamma", "gamma": 1})",
        R"({"op": "posterize", "bits": 8})", R"({"op": "box_blur", "kernel_size": 1})",
        R"({"op": "gaussian_noise", "sigma": 0})", R"({"op": "cutout", "count": 0})", R"({"op": "flip", "p": 0})"}) {
    INFO(step);
    CHECK(lower(step).stages.empty());
  }
}

TEST_CASE("a step that does not fit the image is an input error") {
  for (const char* step :
       {R"({"op": "crop", "width": 201, "height": 9})", R"({"op": "crop_and_pad", "left": -150, "right": -50})",
        R"({"op": "resize", "width": 1000000, "height": 1000000})"}) {
    INFO(step);
    const Recipe recipe = recipe_of(step);
    CHECK_THROWS_AS(sample_plan(recipe, "a.png", 0, rgb_input), InputError);
  }
}
