#include <opencv2/imgproc.hpp>

#include "augmill/image.hpp"
#include "catch.hpp"
#include "cpu/execute.hpp"
#include "cpu/kernels/cielab.hpp"
#include "formulas.hpp"
#include "images.hpp"
#include "plan/weights.hpp"
#include "targets.hpp"

using namespace augmill;

namespace {

// Runs a stage on every vector target that this machine has, and requires the same bytes of all.
cv::Mat on_every_target(const Stage& stage, const cv::Mat& image, Precision precision = Precision::exact) {
  cv::Mat agreed;
  for_each_target([&] {
    PixelBuffer input, output;
    const cv::Mat result = to_mat(execute(stage, to_pixels(image, input), 3, output, precision), 3);
    if (agreed.empty()) agreed = result;
    REQUIRE(largest_difference(result, agreed) == 0);
  });
  return agreed;
}

Size size_of(const cv::Mat& image) { return {image.cols, image.rows}; }

// Smaller than any kernel, one line thick, and just past whole vectors.
auto awkward_sizes() { return Catch::Generators::values<cv::Size>({{1, 1}, {2, 9}, {67, 1}, {33, 21}}); }

auto fill_modes() {
  return Catch::Generators::values(
      {FillMode::constant, FillMode::nearest, FillMode::wrap, FillMode::mirror, FillMode::reflect});
}

constexpr Color teal{10, 200, 255};

formulas::Continued continued(const cv::Mat& image, FillMode mode) { return {image, mode, {10, 200, 255}}; }

}  // namespace

TEST_CASE("a resize is within one level of its formula") {
  const cv::Mat input = noise_image(GENERATE(awkward_sizes(), cv::Size{300, 40}));
  const auto size = GENERATE(cv::Size{1, 1}, cv::Size{17, 30}, cv::Size{70, 5});
  const auto kernel =
      GENERATE(Interpolation::bilinear, Interpolation::bicubic, Interpolation::lanczos3, Interpolation::lanczos5);
  const bool antialias = GENERATE(true, false);
  CAPTURE(input.size(), size, kernel, antialias);
  const Resample stage{to_box(whole(size_of(input))), {size.width, size.height}, kernel, antialias};
  CHECK(largest_difference(on_every_target(stage, input), formulas::resized(input, size, kernel, antialias)) <= 1);
}

TEST_CASE("a resize or a blur leaves a flat image as it is") {
  const int intensity = GENERATE(1, 114, 255);
  const cv::Mat flat(90, 200, CV_8UC3, cv::Scalar::all(intensity));
  const Box all = to_box(whole(size_of(flat)));
  const std::vector<double> box(63, 1.0 / 63);
  for (const Stage& stage :
       std::vector<Stage>{Resample{all, {7, 131}}, Resample{all, {37, 19}, Interpolation::lanczos5},
                          SeparableFilter{box, box, {FillMode::mirror}}}) {
    const cv::Mat result = on_every_target(stage, flat);
    CHECK(cv::countNonZero(result.reshape(1) != intensity) == 0);
  }
}

TEST_CASE("a blur is within one level of its formula, borders included") {
  const cv::Mat input = noise_image(GENERATE(awkward_sizes()));
  const auto sigma = GENERATE(cv::Size2d{0.1, 0.6}, cv::Size2d{2.5, 0.3}, cv::Size2d{10, 0.3}, cv::Size2d{0.3, 12});
  const FillMode mode = GENERATE(fill_modes());
  CAPTURE(input.size(), sigma, mode);
  const SeparableFilter stage{gaussian_taps(sigma.width), gaussian_taps(sigma.height), {mode, teal}};
  CHECK(largest_difference(on_every_target(stage, input),
                           formulas::blurred(continued(input, mode), sigma.width, sigma.height)) <= 1);
}

TEST_CASE("a warp is within one level of bilinear sampling along its map") {
  const cv::Mat input = noise_image(GENERATE(awkward_sizes(), cv::Size{130, 40}));
  const FillMode mode = GENERATE(fill_modes());
  const std::vector<Map> maps{
      Homography{{0.9, 0.3, -4.2, -0.3, 0.9, 6.1, 0, 0, 1}},
      Homography{{-9.7, 0.4, 310.3, 0.2, 8.1, -170.9, 0, 0, 1}},
      Homography{{1.1, 0.1, -2, 0, 1.2, -3, 0.004, 0.009, 1}},
      Homography{{1, 0, 0, 0, 1, 0, -0.04, 0, 1.013}},  // The horizon crosses the image.
      ElasticMap{RandomKey{1}, 8, 0.5},
      ElasticMap{RandomKey{2}, 30, 6},
      GridMap{{{0, 20, 71}, {0, 31, 60}}, {{0, 23}, {-2, 25}}},
      LensMap{{30, 11}, {71, 23}, -0.4, 0.1},
      SplineMap{{2, 2}, {30, 9}, {{3, -2}, {-5, 1}, {0, 4}, {2.5, -6}}},
  };
  const std::size_t which = GENERATE(range(0, 9));
  CAPTURE(input.size(), mode, which);
  const cv::Mat expected = formulas::warped(continued(input, mode), {71, 23}, [&](double x, double y) {
    const Point from = to_input(maps[which], {x + 0.5, y + 0.5});
    return cv::Point2d{from.x - 0.5, from.y - 0.5};
  });
  CHECK(largest_difference(on_every_target(Warp{maps[which], {71, 23}, Sampling::bilinear, {mode, teal}}, input),
                           expected) <= 1);
}

TEST_CASE("a gradient overlay is its formula, rounded") {
  const cv::Mat3b input = noise_image(GENERATE(awkward_sizes()));
  cv::Mat3b expected = input.clone();
  for (int y = 0; y < input.rows; ++y)
    for (int x = 0; x < input.cols; ++x) {
      const double opacity = -0.5 + (x + 0.5) / input.cols + 0.4 * (y + 0.5) / input.rows;
      expected(y, x) = cv::Vec3d(input(y, x)) * (1 - opacity) + cv::Vec3d(10, 200, 255) * opacity;
    }
  const GradientOverlay overlay{{2, 3}, {-0.5F, 0.5F, -0.3F, 0.7F, -0.1F, 0.9F}, teal};
  CHECK(largest_difference(on_every_target(overlay, input), expected) <= 1);
}

TEST_CASE("a fixed-point warp is within its rounding of bilinear sampling, whatever its border") {
  // 1/256 of a pixel across is worth up to a level on noise; the result and a blended border each round by half.
  constexpr double bound = 2;
  const FillMode mode = GENERATE(fill_modes());
  cv::RNG random(static_cast<int>(mode) + 1);
  for (int round = 0; round < 24; ++round) {
    const cv::Mat input = noise_image({random.uniform(1, round < 4 ? 4 : 300), random.uniform(1, round < 4 ? 4 : 40)});
    const cv::Size size(random.uniform(1, 300), random.uniform(1, 12));
    const double angle = round % 3 == 0 ? round / 3.0 * CV_PI / 2 : random.uniform(-0.2, 0.2),
                 step = random.uniform(0.3, 1.5);
    const double c = step * std::cos(angle), s = step * std::sin(angle);
    Map map = Homography{{c, s, random.uniform(-20.0, 20.0), -s, c, random.uniform(-4.0, 8.0), 0, 0, 1}};
    if (round % 4 == 1) map = ElasticMap{RandomKey{random.next()}, 20, 3};
    CAPTURE(mode, round);
    const cv::Mat expected = formulas::warped(continued(input, mode), size, [&](double x, double y) {
      const Point from = to_input(map, {x + 0.5, y + 0.5});
      return cv::Point2d{from.x - 0.5, from.y - 0.5};
    });
    const Warp stage{map, {size.width, size.height}, Sampling::bilinear, {mode, teal}};
    CHECK(largest_difference(on_every_target(stage, input, Precision::fast), expected) <= bound);
  }
}

TEST_CASE("a fixed-point warp that only scales and shifts has the pixels of one that is barely turned") {
  const cv::Mat input = noise_image(GENERATE(awkward_sizes(), cv::Size{500, 30}));
  const FillMode mode = GENERATE(FillMode::constant, FillMode::nearest);
  const double step = GENERATE(0.37, 1.9, 2.0, 2.1, -0.8, -2.0), start = step < 0 ? 33.3 : -3.3;
  CAPTURE(input.size(), mode, step);
  const auto warped = [&](double turn) {
    const Homography map{{step, turn, start, 0, step, start, 0, 0, 1}};
    return on_every_target(Warp{map, {301, 50}, Sampling::bilinear, {mode, teal}}, input, Precision::fast);
  };
  CHECK(largest_difference(warped(0), warped(1e-30)) == 0);
}

TEST_CASE("a mirror equals OpenCV's") {
  const cv::Mat input = noise_image(GENERATE(awkward_sizes()));
  const bool flip_y = GENERATE(false, true);
  cv::Mat expected;
  cv::flip(input, expected, flip_y ? -1 : 1);
  CHECK(largest_difference(on_every_target(Orient{.flip_x = true, .flip_y = flip_y}, input), expected) == 0);
}

TEST_CASE("a fixed-point chain of a resize and a warp is within its rounding of the exact chain") {
  const cv::Mat input = noise_image({50, 37});
  const Box shown = GENERATE(Box{0, 0, 50, 37}, Box{10, 5, 30, 20});
  const Warp resize{output_to_input(Resample{shown, {300, 60}}), {300, 60}, Sampling::bilinear, {FillMode::nearest}};
  const Warp turn{Homography{{1.1, 0.2, -30, -0.1, 1.1, 9, 0, 0, 1}},
                  {330, 70},
                  Sampling::bilinear,
                  {GENERATE(FillMode::constant, FillMode::reflect), teal}};
  const WarpChain chain{{resize, turn}};
  CHECK(largest_difference(on_every_target(chain, input, Precision::fast), on_every_target(chain, input)) <= 2);
}

TEST_CASE("a warp keeps its precision across a wide image") {
  const cv::Mat input = noise_image({GENERATE(16000, 40000), 2});
  const Homography map{{0.9991, 0.013, 3.3, 1e-5, 1, -0.1, 0, 0, 1}};
  const cv::Mat expected = formulas::warped(continued(input, FillMode::reflect), input.size(), [](double x, double y) {
    return cv::Point2d{0.9991 * x + 0.013 * y + 3.3, 1e-5 * x + y - 0.1};
  });
  const Warp stage{from_index_grid(map), size_of(input), Sampling::bilinear, {FillMode::reflect}};
  CHECK(largest_difference(on_every_target(stage, input), expected) <= 1);
}

TEST_CASE("nearest sampling rounds half to even, and blends nothing") {
  const cv::Mat input = noise_image(GENERATE(awkward_sizes()));
  const FillMode mode = GENERATE(fill_modes());
  const cv::Mat expected = formulas::warped(continued(input, mode), {40, 30}, [](double x, double y) {
    return cv::Point2d{std::nearbyint(x - 2.5), std::nearbyint(1.25 * y - 3.5)};
  });
  const Warp stage{from_index_grid({{1, 0, -2.5, 0, 1.25, -3.5, 0, 0, 1}}), {40, 30}, Sampling::nearest, {mode, teal}};
  CHECK(largest_difference(on_every_target(stage, input), expected) == 0);
}

TEST_CASE("a chain keeps the border of each of its warps") {
  // The first warp moves whole pixels, so that making its image loses nothing, and the two ways must agree.
  const cv::Mat input = noise_image({50, 37});
  const FillMode inner = GENERATE(fill_modes());
  const FillMode outer = GENERATE(FillMode::constant, FillMode::nearest, FillMode::mirror, FillMode::reflect);
  CAPTURE(inner, outer);
  const Warp first{Homography::translation(-9, 6), {45, 40}, Sampling::bilinear, {inner, teal}};
  const Warp second{
      Homography{{1.3, 0.4, -30, -0.4, 1.3, 2, 0.001, 0, 1}}, {80, 60}, Sampling::bilinear, {outer, {99, 0, 7}}};
  CHECK(largest_difference(on_every_target(WarpChain{{first, second}}, input),
                           on_every_target(second, on_every_target(first, input))) <= 1);
}

TEST_CASE("an HSV shift is within one level of OpenCV's float round trip") {
  cv::Mat input = noise_image({131, 40});
  input.rowRange(0, 2) = cv::Scalar::all(77);
  input.rowRange(4, 10) /= 50;
  input.rowRange(2, 4) = cv::Scalar::all(0);
  const auto shift = GENERATE(HsvShift{}, HsvShift{-30}, HsvShift{59.99, 0.4, 1.6}, HsvShift{725, 3, 0.5},
                              HsvShift{-18, 0.14, 3.8}, HsvShift{60, 3.8, 0.8}, HsvShift{200, 1.8, 1.8},
                              HsvShift{180, 0, 0}, HsvShift{-5, 1, 1, 0.2, -0.1}, HsvShift{120, 1, 1, -0.2, 0.3});
  CAPTURE(shift.hue_degrees);
  cv::Mat3f hsv;
  cv::cvtColor(cv::Mat3f(input) / 255, hsv, cv::COLOR_RGB2HSV);
  for (cv::Vec3f& p : hsv)
    p = cv::Vec3d{std::fmod(p[0] + shift.hue_degrees + 720, 360),
                  p[1] == 0 ? 0 : std::clamp(p[1] * shift.saturation + shift.saturation_shift, 0.0, 1.0),
                  std::clamp(p[2] * shift.value + shift.value_shift, 0.0, 1.0)};
  cv::cvtColor(hsv, hsv, cv::COLOR_HSV2RGB);
  CHECK(largest_difference(on_every_target(Recolor{{shift}}, input), hsv * 255) <= 0.51);
  CHECK(largest_difference(on_every_target(Recolor{{shift}}, input, Precision::fast), hsv * 255) <= 1);
}

TEST_CASE("colour maps in one pass give what they give one by one") {
  const cv::Mat input = noise_image(GENERATE(awkward_sizes()));
  const cv::Matx33d matrix{1.2, -0.3, 0.1, 0, 0, 1, 0.2, 0.5, 0.3};
  const ChannelMix mix{{{{1.2, -0.3, 0.1}, {0, 0, 1}, {0.2, 0.5, 0.3}}}};
  Lookup curves, mask;
  cv::Mat3b table(1, 256);
  for (int intensity = 0; intensity < 256; ++intensity)
    for (int c = 0; c < 3; ++c) {
      table(intensity)[c] = curves.tables[c][intensity] = static_cast<uchar>(intensity * intensity / 255 + 40 * c);
      mask.tables[c][intensity] = static_cast<uchar>(255 - intensity / 16 * 16);
    }

  const cv::Mat mixed = on_every_target(Recolor{{mix}}, input);
  cv::Mat expected;
  cv::transform(cv::Mat3d(input), expected, matrix);
  CHECK(largest_difference(mixed, cv::Mat3b(expected)) <= 1);
  cv::LUT(mixed, table, expected);
  expected = cv::Scalar::all(255) - (expected & cv::Scalar::all(0xf0));
  CHECK(largest_difference(on_every_target(Recolor{{mix, curves, mask}}, input), expected) == 0);
}

TEST_CASE("a convolution is within one level of OpenCV's, however many taps share a weight") {
  const cv::Mat input = noise_image(GENERATE(awkward_sizes()));
  const cv::Mat1d kernel =
      GENERATE(cv::Mat1d({3, 3}, {-0.5, -0.5, 0, -0.5, 4, -0.5, -0.25, -0.5, -0.5}), cv::Mat1d(13, 15, 1.0 / 195));
  cv::Mat expected;
  cv::filter2D(cv::Mat3d(input), expected, -1, kernel);
  const Convolve effect{{kernel.cols, kernel.rows}, {kernel.begin(), kernel.end()}};
  CHECK(largest_difference(on_every_target(Effect{effect}, input), cv::Mat3b(expected)) <= 1);
}

TEST_CASE("one table for all channels is looked up exactly") {
  const cv::Mat input = noise_image({131, 9}), table = noise_image({256, 1}, CV_8UC1);
  Lookup lookup;
  for (auto& copy : lookup.tables) std::copy_n(table.data, 256, copy.begin());
  cv::Mat expected;
  cv::LUT(input, table, expected);
  CHECK(largest_difference(on_every_target(Recolor{{lookup}}, input), expected) == 0);
}

TEST_CASE("CIELAB has OpenCV's bytes both ways") {
  const cv::Mat colors = noise_image({1 << 17, 1});
  const auto check = [&](auto convert, cv::ColorConversionCodes code) {
    cv::Mat expected;
    cv::cvtColor(colors, expected, code);
    for_each_target([&] {
      PixelBuffer buffer;
      const Pixels pixels = to_pixels(colors, buffer);
      convert(pixels.data, pixels.size.width, pixels.data);
      CHECK(cv::norm(to_mat(pixels, 3), expected, cv::NORM_INF) == 0);
    });
  };
  check(kernels::rgb_to_lab, cv::COLOR_RGB2Lab);
  check(kernels::lab_to_rgb, cv::COLOR_Lab2RGB);
}

TEST_CASE("a median is the middle of the sorted square") {
  const formulas::Continued input = continued(noise_image(GENERATE(awkward_sizes())), FillMode::nearest);
  const int side = GENERATE(3, 7, 15, 17);
  const cv::Mat expected = formulas::tabulate(input.image.size(), 3, [&](int x, int y, int c) {
    std::vector<double> square(side * side);
    for (int i = 0; i < side * side; ++i) square[i] = input(x + i % side - side / 2, y + i / side - side / 2, c);
    std::ranges::sort(square);
    return square[square.size() / 2];
  });
  CHECK(largest_difference(on_every_target(Effect{Median{side}}, input.image), expected) == 0);
}

TEST_CASE("a pad continues the image, however far") {
  const cv::Mat input = noise_image(GENERATE(awkward_sizes()));
  const FillMode mode = GENERATE(fill_modes());
  const cv::Mat expected = formulas::warped(continued(input, mode), input.size() + cv::Size{75, 50},
                                            [](double x, double y) { return cv::Point2d{x - 72, y - 1}; });
  CHECK(largest_difference(on_every_target(Pad{72, 1, 3, 49, {mode, teal}}, input), expected) == 0);
}

TEST_CASE("the vector kernels agree with the plain path") {
  const cv::Mat input = noise_image({211, 97});
  const Size size = size_of(input);
  CHECK(largest_difference(on_every_target(Resample{to_box(whole(size)), {64, 128}}, input),
                           resize(input, {64, 128})) <= 1);
  CHECK(largest_difference(
            on_every_target(SeparableFilter{gaussian_taps(2), gaussian_taps(1), {FillMode::mirror}}, input),
            gaussian_blur(input, 2, 1)) <= 1);
  CHECK(largest_difference(on_every_target(Warp{ElasticMap{RandomKey{7}, 12, 4}, size, {}, {FillMode::reflect}}, input),
                           elastic_transform(input, 12, 4, 7)) <= 1);
}
