#include <cstring>

#include "augmill/augment.hpp"
#include "augmill/error.hpp"
#include "catch.hpp"
#include "cpu/execute.hpp"
#include "image/reference.hpp"
#include "images.hpp"
#include "plan/plan.hpp"
#include "plan/weights.hpp"
#include "targets.hpp"

using namespace augmill;

namespace {

cv::Mat float_noise(cv::Size size) {
  cv::Mat image(size, CV_32FC2);
  cv::RNG{static_cast<std::uint64_t>(size.area())}.fill(image, cv::RNG::UNIFORM, -1, 1);
  return image;
}

// Requires the same bytes of every vector target.
cv::Mat deep_on_every_target(const Stage& stage, const cv::Mat& image) {
  cv::Mat agreed;
  for_each_target([&] {
    const cv::Mat result = to_mat(execute(stage, to_planes(image, false)));
    if (agreed.empty()) agreed = result;
    REQUIRE(std::memcmp(result.data, agreed.data, result.total() * result.elemSize()) == 0);
  });
  return agreed;
}

cv::Mat awkward_float_noise() {
  return float_noise(GENERATE(cv::Size{1, 1}, cv::Size{2, 9}, cv::Size{67, 1}, cv::Size{49, 21}));
}

FillMode any_fill_mode() {
  return GENERATE(FillMode::constant, FillMode::nearest, FillMode::wrap, FillMode::mirror, FillMode::reflect);
}

// No coordinate falls midway between two pixels, where either is the nearest.
Map any_map() {
  return GENERATE(Map{Homography{{0.9, 0.3, -4.213, -0.3, 0.9, 3.117, 0, 0, 1}}},
                  Map{Homography{{1, 0.1, 0.01371, 0, 1, 0.02713, -0.031, 0.002, 1}}},  // The horizon crosses it.
                  Map{ElasticMap{RandomKey{3}, 20, 3}}, Map{GridMap{{{0, 9, 40}, {0, 15, 40}}, {{0, 20}, {1, 17}}}},
                  Map{LensMap{{20, 10}, {30, 30}, 0.3, 0.1}});
}

}  // namespace

TEST_CASE("a deep warp is its formula, with the same bytes on every target") {
  const cv::Mat input = awkward_float_noise();
  const Warp warp{
      any_map(), {41, 19}, GENERATE(Sampling::bilinear, Sampling::nearest), {any_fill_mode(), {51, 51, 51}}};
  CAPTURE(input.size(), describe({{}, {warp}}));
  cv::Mat expected(19, 41, input.type());
  reference::sample(input, reference::locate_by(warp.output_to_input), warp.sampling,
                    {warp.border.mode, cv::Scalar::all(0.2)}, expected);
  CHECK(largest_difference(deep_on_every_target(warp, input), expected) < 1e-6);
}

TEST_CASE("a deep resize is its formula, with the same bytes on every target") {
  const cv::Mat input = awkward_float_noise();
  const Size size = GENERATE(Size{1, 1}, Size{17, 30}, Size{70, 5});
  const auto kernel = GENERATE(Interpolation::bilinear, Interpolation::nearest, Interpolation::lanczos5);
  cv::Mat expected(size.height, size.width, input.type());
  reference::resample(input, resize_weights({0, 1.0 * input.cols, input.cols, size.width}, kernel, true),
                      resize_weights({0, 1.0 * input.rows, input.rows, size.height}, kernel, true), expected);
  const Resample stage{to_box({0, 0, input.cols, input.rows}), size, kernel};
  CHECK(largest_difference(deep_on_every_target(stage, input), expected) < 1e-6);
}

TEST_CASE("a deep blur is its formula, with the same bytes on every target") {
  const cv::Mat input = awkward_float_noise();
  const SeparableFilter filter{gaussian_taps(2.5), gaussian_taps(0.7), {any_fill_mode()}};
  cv::Mat expected(input.size(), input.type());
  reference::filter(input, filter.x, filter.y, {filter.border.mode, {}}, expected);
  CHECK(largest_difference(deep_on_every_target(filter, input), expected) < 1e-6);
}

TEST_CASE("a larger paired image reads where the input does") {
  const Warp warp{any_map(), {41, 19}};
  const Plan paired = paired_plan({{{40, 20}}, {warp, Effect{Equalize{}}}}, {{120, 60}});
  REQUIRE(paired.stages.size() == 1);
  const Point small = to_input(warp.output_to_input, {13.25, 7.5});
  const Point large = to_input(std::get<Warp>(paired.stages[0]).output_to_input, {39.75, 22.5});
  CHECK(std::hypot(large.x - 3 * small.x, large.y - 3 * small.y) < 1e-9);
}

TEST_CASE("augment keeps the samples of a deep image") {
  const cv::Mat input = noise_image({9, 5}, GENERATE(CV_16UC1, CV_16SC3, CV_32FC2, CV_8UC4));
  cv::Mat expected;
  cv::flip(input, expected, 1);
  const cv::Mat output = augment(parse_recipe(R"({"pipeline": [{"op": "flip"}]})", ""), input, "a");
  REQUIRE(output.type() == input.type());
  CHECK(largest_difference(output, expected) == 0);
}
