#include "plan/rules.hpp"

#include <opencv2/imgproc.hpp>

#include "catch.hpp"
#include "cpu/stage_runner.hpp"
#include "images.hpp"
#include "plan/optimise.hpp"

using namespace augmill;
using namespace augmill::rules;

namespace {

constexpr Shape start{{240, 180}, 3};
constexpr Box everything{0, 0, 240, 180};
const Border orange{FillMode::constant, {255, 128, 0}};
const Recolor tint{{HsvShift{20, 1.2, 0.9}}};

Warp turned(Size size, Border border = orange, double zoom_out = 1) {
  return {Homography{{0.96 * zoom_out, 0.28 * zoom_out, -20, -0.28 * zoom_out, 0.96 * zoom_out, 37, 0, 0, 1}}, size,
          Sampling::bilinear, border};
}

Recolor curve(int (*level_for)(int)) {
  Lookup lookup;
  for (auto& table : lookup.tables)
    for (int intensity = 0; intensity < 256; ++intensity)
      table[intensity] = static_cast<std::uint8_t>(level_for(intensity));
  return {{lookup}};
}

cv::Mat outcome(const std::vector<Stage>& stages, const cv::Mat& image) {
  PixelBuffer input;
  StageRunner runner;
  StageStats stats;
  return to_mat(runner.run(stages, {to_pixels(image, input)}, stats).pixels, 3);
}

// Requires that a rule fits, and makes the Plan `expected`; gives how far its image is from the two stages' own.
double error_of(Rule rule, const Stage& first, const Stage& second, const std::string& expected, const cv::Mat& image) {
  const Replacement replacement = rule({start, first, second});
  REQUIRE(replacement.has_value());
  CHECK_THAT(describe(Plan{start, *replacement}), Catch::Matchers::StartsWith("240x180x3 > " + expected));
  return largest_difference(outcome(*replacement, image), outcome({first, second}, image));
}

double error_on_noise(Rule rule, const Stage& first, const Stage& second, const std::string& expected) {
  return error_of(rule, first, second, expected, noise_image({240, 180}));
}

// On slopes of about an intensity a pixel, a shift or a wrong border shows, but a change of kernel does not.
double error_on_slopes(Rule rule, const Stage& first, const Stage& second, const std::string& expected) {
  cv::Mat3b slopes(180, 240);
  for (int y = 0; y < slopes.rows; ++y)
    for (int x = 0; x < slopes.cols; ++x) slopes(y, x) = cv::Vec3i{x, 250 - y, (x + y) / 2};
  return error_of(rule, first, second, expected, slopes);
}

bool fits(Rule rule, const Stage& first, const Stage& second) { return rule({start, first, second}).has_value(); }

Orient symmetry(int number) { return {(number & 1) != 0, (number & 2) != 0, (number & 4) != 0}; }

}  // namespace

TEST_CASE("join_crops") {
  CHECK(error_on_noise(join_crops, Crop{{5, 7, 100, 90}}, Crop{{3, 2, 40, 30}}, "crop 40x30+8+9") == 0);
}

TEST_CASE("join_orients") {
  CHECK(error_on_noise(join_orients, symmetry(GENERATE(range(0, 8))), symmetry(GENERATE(range(0, 8))), "orient") == 0);
}

TEST_CASE("join_recolors") {
  const Recolor darker = curve([](int intensity) { return intensity * intensity / 255; }),
                inverse = curve([](int intensity) { return 255 - intensity; });
  CHECK(error_on_noise(join_recolors, darker, inverse, "recolor(lookup)") == 0);
  CHECK(error_on_noise(join_recolors, darker, tint, "recolor(lookup + hsv)") == 0);
}

TEST_CASE("crop_before_orient") {
  CHECK(error_on_noise(crop_before_orient, symmetry(GENERATE(range(0, 8))), Crop{{3, 11, 40, 70}}, "crop") == 0);
}

TEST_CASE("resample_before_orient") {
  const Orient orient = symmetry(GENERATE(range(0, 8)));
  CHECK(error_on_noise(resample_before_orient, orient, Resample{{10, 30.5, 150, 120}, {50, 70}}, "resample") <= 1);
  CHECK_FALSE(fits(resample_before_orient, orient, Resample{{0, 0, 180, 180}, {90, 90}, Interpolation::nearest}));
}

TEST_CASE("rearrange_before_recolor") {
  CHECK(error_on_noise(rearrange_before_recolor, tint, Crop{{3, 11, 40, 70}}, "crop") == 0);
  CHECK(error_on_noise(rearrange_before_recolor, tint, symmetry(3), "orient") == 0);
  CHECK_FALSE(fits(rearrange_before_recolor, tint, Pad{1, 1, 1, 1, orange}));
}

TEST_CASE("crop_into_resample") {
  const Resample resample{
      everything, {100, 333}, GENERATE(Interpolation::bilinear, Interpolation::lanczos3), GENERATE(true, false)};
  CHECK(error_on_noise(crop_into_resample, resample, Crop{{0, 31, 64, 200}}, "resample 64x200") <= 1);
}

TEST_CASE("warp_absorbs_earlier") {
  CHECK(error_on_noise(warp_absorbs_earlier, symmetry(GENERATE(range(0, 8))), turned({200, 200}), "affine") <= 1);
  CHECK(error_on_noise(warp_absorbs_earlier, Pad{9, 30, 0, 30, orange}, turned({249, 240}), "affine") <= 1);
  CHECK_FALSE(fits(warp_absorbs_earlier, Pad{9, 30, 0, 30, {}}, turned({249, 240})));
  CHECK_FALSE(
      fits(warp_absorbs_earlier, Pad{9, 30, 0, 30, {FillMode::reflect}}, turned({249, 240}, {FillMode::reflect})));
  CHECK_FALSE(fits(warp_absorbs_earlier, Crop{{9, 9, 99, 99}}, turned({99, 99})));  // What it removed stays gone.
}

TEST_CASE("warp_absorbs_later") {
  CHECK(error_on_noise(warp_absorbs_later, turned({240, 180}), symmetry(GENERATE(range(0, 8))), "affine") <= 1);
  CHECK(error_on_noise(warp_absorbs_later, turned({240, 180}), Crop{{3, 11, 40, 70}}, "affine 40x70") <= 1);
  CHECK_FALSE(
      fits(warp_absorbs_later, Warp{Homography::translation(0.5, 0), start.size, Sampling::nearest}, symmetry(2)));
}

TEST_CASE("join_resamples") {
  const Resample first{everything, {160, 160}};
  CHECK(error_on_slopes(join_resamples, first, Resample{{0, 0, 160, 160}, {60, 40}}, "resample 60x40") <= 1);
  CHECK_FALSE(fits(join_resamples, first, Resample{{0, 0, 160, 160}, {300, 300}}));  // The lost detail stays lost.
  CHECK_FALSE(fits(join_resamples, Resample{everything, {960, 720}}, Resample{{0, 0, 960, 720}, {400, 300}}));
  CHECK_FALSE(fits(join_resamples, Resample{{9, 9, 99, 99}, {160, 160}}, Resample{{0, 0, 160, 160}, {60, 40}}));
}

TEST_CASE("shrink_before_warp") {
  const Resample shrink{everything, {40, 30}};
  const Border border{FillMode::reflect};
  CHECK(error_on_slopes(shrink_before_warp, turned(start.size, border, 1.1), shrink,
                        "resample 80x60 bilinear > affine 80x60") <= 2);
  CHECK(error_on_slopes(shrink_before_warp, Pad{0, 30, 0, 30, border}, Resample{{0, 0, 240, 240}, {40, 40}},
                        "resample 80x60") <= 2);
  CHECK_FALSE(fits(shrink_before_warp, turned(start.size), Resample{everything, {100, 100}}));
  CHECK_FALSE(fits(shrink_before_warp, turned(start.size, {FillMode::mirror}), shrink));
  CHECK_FALSE(fits(shrink_before_warp, turned(start.size, {FillMode::nearest}), shrink));
}

TEST_CASE("shrink_before_warp leaves a thin image alone") {
  const Resample shrink{{0, 0, 300, 300}, {16, 16}};
  CHECK(shrink_before_warp({{{200, 300}}, Pad{50, 0, 50, 0}, shrink}).has_value());
  CHECK_FALSE(shrink_before_warp({{{4, 300}}, Pad{148, 0, 148, 0}, shrink}).has_value());
}

TEST_CASE("chain_warps") {
  const Border reflect{FillMode::reflect};
  const Warp elastic{ElasticMap{RandomKey{1}, 8, 5}, start.size, Sampling::bilinear, reflect};
  CHECK(error_on_slopes(chain_warps, turned(start.size, reflect), elastic, "chain(affine 240x180 reflect + elastic") <=
        1);
  CHECK(error_on_slopes(chain_warps, Resample{everything, {300, 300}}, turned({300, 300}),
                        "chain(affine 300x300 nearest") <= 1);
  CHECK_FALSE(fits(chain_warps, Resample{everything, {120, 300}}, turned({120, 300})));  // It would alias.
  CHECK_FALSE(fits(chain_warps, turned(start.size), turned(start.size, {FillMode::wrap})));
  CHECK_FALSE(fits(chain_warps, Warp{Homography::translation(0.3, 0), start.size, Sampling::nearest}, elastic));
}

TEST_CASE("without_identity_stages drops what changes nothing, and only that") {
  const Plan idle{start,
                  {Crop{whole(start.size)}, Pad{}, Orient{}, Resample{everything, start.size},
                   Warp{Homography{}, start.size}, Warp{ElasticMap{}, start.size}, Recolor{{HsvShift{-360}}},
                   curve([](int intensity) { return intensity; }), SeparableFilter{{1}, {1}}}};
  CHECK(without_identity_stages(idle).stages.empty());
  const Plan busy{start,
                  {symmetry(2), Resample{{0.5, 0, 239, 180}, start.size}, tint, SeparableFilter{{1}, {0.25, 0.5, 0.25}},
                   Effect{Equalize{}}}};
  CHECK(without_identity_stages(busy) == busy);
}

TEST_CASE("geometry does not merge across a filter, nor ahead of a step that amplifies errors") {
  const Warp warp = turned(start.size);
  CHECK(optimise({start, {warp, warp}}).stages.size() == 1);
  CHECK(optimise({start, {warp, SeparableFilter{{0.25, 0.5, 0.25}, {1}}, warp}}).stages.size() == 3);
  CHECK(optimise({start, {warp, tint, warp}}).stages.size() == 3);
  CHECK(optimise({start, {warp, warp, Effect{Equalize{}}}}).stages.size() == 3);
}
