#include "augmill/image.hpp"

#include <opencv2/imgproc.hpp>

#include "augmill/augment.hpp"
#include "augmill/error.hpp"
#include "catch.hpp"
#include "formulas.hpp"
#include "images.hpp"

using namespace augmill;

namespace {

auto image_types() { return Catch::Generators::values<int>({CV_8UC1, CV_8UC3, CV_8UC4, CV_32FC1, CV_32FC2, CV_32FC4}); }

// Rounding to 8 bits, or to float.
double allowance(const cv::Mat& image) { return image.depth() == CV_8U ? 0.501 : 1e-3; }

}  // namespace

TEST_CASE("resize follows its formula on every type") {
  const cv::Mat input = noise_image({23, 14}, GENERATE(image_types()))(cv::Rect{1, 1, 20, 12});
  const auto kernel = GENERATE(Interpolation::bilinear, Interpolation::bicubic, Interpolation::lanczos3);
  const bool antialias = GENERATE(true, false);
  const cv::Mat result = resize(input, {9, 31}, kernel, antialias);
  CHECK(result.type() == input.type());
  CHECK(largest_difference(result, formulas::resized(input, {9, 31}, kernel, antialias)) <= allowance(input));
}

TEST_CASE("nearest resize takes the pixel under each centre") {
  const cv::Mat1b row({1, 4}, {10, 20, 30, 40});
  CHECK(largest_difference(resize(row, {2, 1}, Interpolation::nearest), cv::Mat1b({1, 2}, {20, 40})) == 0);
}

TEST_CASE("warps and blurs follow their formulas on every type, with every fill") {
  const cv::Mat input = noise_image({17, 11}, GENERATE(image_types()));
  const auto mode =
      GENERATE(FillMode::constant, FillMode::nearest, FillMode::wrap, FillMode::mirror, FillMode::reflect);
  const WarpOptions options{Sampling::bilinear, mode, {5, 60, 170, 255}};
  const auto source = [](double x, double y) {
    return cv::Point2d{3 * x + y - 20.3, 2.5 * y - x + 0.2} / (0.01 * x + 1);
  };
  const cv::Mat expected = formulas::warped({input, mode, options.fill_value}, input.size(), source);
  CHECK(largest_difference(affine_transform(input, {3, 1, -20.3, -1, 2.5, 0.2, 0.01, 0}, options), expected) <=
        allowance(input));

  const cv::Mat xs = formulas::tabulate(input.size(), 1, [&](int x, int y, int) { return source(x, y).x; });
  const cv::Mat ys = formulas::tabulate(input.size(), 1, [&](int x, int y, int) { return source(x, y).y; });
  CHECK(largest_difference(map_coordinates(input, xs, ys, options), expected) <= allowance(input));

  CHECK(largest_difference(gaussian_blur(input, 0.7, 4, {}, mode), formulas::blurred({input, mode}, 0.7, 4)) <=
        allowance(input));
}

TEST_CASE("map_coordinates of order 0 rounds half to even, and fills where there is no coordinate") {
  const cv::Mat1f row({1, 4}, {10, 20, 30, 40}), xs({1, 5}, {0.5F, 1.5F, 2.6F, NAN, 1e30F});
  const cv::Mat result =
      map_coordinates(row, xs, cv::Mat1f::zeros(1, 5), {Sampling::nearest, FillMode::constant, {-1}});
  CHECK(largest_difference(result, cv::Mat1f({1, 5}, {10, 30, 40, -1, -1})) == 0);
}

TEST_CASE("the content at a start point lands on its end point") {
  const Quad start{{{2, 3}, {25, 1}, {28, 20}, {4, 17}}}, end{{{0, 0}, {29, 2}, {24, 19}, {1, 21}}};
  const Transform t = compute_homography(start, end);
  for (std::size_t i = 0; i < 4; ++i) {  // Four pairs of points leave only one homography.
    const cv::Point3d shown = cv::Matx33d{t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], 1} * end[i];
    CHECK(cv::norm(cv::Point2d{shown.x, shown.y} / shown.z - start[i]) < 1e-9);
  }

  const cv::Mat3b input = noise_image({30, 22}), result = perspective_transform(input, start, end);
  for (std::size_t i = 0; i < 4; ++i) CHECK(result(cv::Point(end[i])) == input(cv::Point(start[i])));
}

TEST_CASE("elastic_transform obeys its seed, and moves pixels by alpha over two root pi") {
  cv::Mat2f ramp(300, 300);
  ramp.forEach([](cv::Vec2f& value, const int* at) { value = cv::Vec2i{at[1], at[0]}; });
  const cv::Mat moved = elastic_transform(ramp, 10, 2, 1);
  CHECK(largest_difference(moved, elastic_transform(ramp, 10, 2, 1)) == 0);
  CHECK(largest_difference(moved, elastic_transform(ramp, 10, 2, 2)) > 1);
  const cv::Rect inside{20, 20, 260, 260};
  CHECK(cv::norm(moved(inside), ramp(inside)) / std::sqrt(2.0 * inside.area()) == Approx(2.821).epsilon(0.05));
}

TEST_CASE("elastic_transform reflects at the border unless it is told otherwise, whatever the sampling") {
  const cv::Mat1b white(40, 40, 255);
  CHECK(largest_difference(elastic_transform(white, 20, 2, 1, {.sampling = Sampling::nearest}), white) == 0);
  CHECK(largest_difference(elastic_transform(white, 20, 2, 1, {.fill_mode = FillMode::constant}), white) == 255);
}

TEST_CASE("colour conversions match OpenCV's") {
  cv::Mat3f rgb = noise_image({40, 30}, CV_32FC3) / 256, expected;
  rgb(0) = {0, 0, 0};
  rgb(1) = {0.5, 0.5, 0.5};
  cv::cvtColor(rgb, expected, cv::COLOR_RGB2HSV);
  cv::multiply(expected, cv::Scalar{1.0 / 360, 1, 1}, expected);
  CHECK(largest_difference(rgb_to_hsv(rgb), expected) < 1e-4);
  CHECK(largest_difference(hsv_to_rgb(expected), rgb) < 1e-4);

  CHECK(rgb_to_grayscale(cv::Mat4b(1, 1, cv::Vec4b{200, 100, 50, 9})).at<uchar>(0) == 124);
  CHECK(rgb_to_grayscale(cv::Mat3f(1, 1, cv::Vec3f{200, 100, 50})).at<float>(0) == Approx(124.18));
  CHECK(rgb_to_grayscale(cv::Mat2b(1, 1, cv::Vec2b{200, 9})).at<uchar>(0) == 200);
}

TEST_CASE("a wrong argument is refused") {
  const cv::Mat good = noise_image({4, 4});
  const Quad square{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}}, flat{{{0, 0}, {1, 1}, {2, 2}, {0, 1}}};
  CHECK_THROWS_AS(resize(cv::Mat{}, {2, 2}), UsageError);
  CHECK_THROWS_AS(resize(cv::Mat(2, 2, CV_16UC1), {2, 2}), UsageError);
  CHECK_THROWS_AS(resize(good, {0, 2}), UsageError);
  CHECK_THROWS_AS(rgb_to_hsv(good), UsageError);
  CHECK_THROWS_AS(gaussian_blur(good, 1, 1, {4, 3}), UsageError);
  CHECK_THROWS_AS(compute_homography(flat, square), UsageError);
  CHECK_THROWS_AS(map_coordinates(good, cv::Mat1f(2, 2, 0.0F), cv::Mat1f(2, 3, 0.0F)), UsageError);
  CHECK_THROWS_AS(elastic_transform(good, 8, 0, 1), UsageError);
  CHECK_THROWS_AS(augment({}, cv::Mat(2, 2, CV_8UC(65)), "a"), UsageError);
}

TEST_CASE("augment applies a recipe, with draws that depend on the name and the copy") {
  const cv::Mat input = noise_image({30, 20}, GENERATE(CV_8UC1, CV_8UC3));
  cv::Mat mirrored;
  cv::flip(input, mirrored, 1);
  CHECK(largest_difference(augment(parse_recipe(R"({"pipeline": [{"op": "flip"}]})"), input, "a"), mirrored) == 0);
  CHECK(augment(parse_recipe(R"({"input": {"mode": "gray"}, "pipeline": []})"), input, "a").channels() == 1);
  CHECK(augment(parse_recipe(R"({"input": {"mode": "rgb"}, "pipeline": []})"), input, "a").channels() == 3);

  const Recipe turn = parse_recipe(R"({"pipeline": [{"op": "affine", "rotate": [-90, 90]}]})");
  const std::vector<cv::Mat> batch = augment(turn, std::vector{input, input}, 3);
  CHECK(largest_difference(batch[1], augment(turn, input, "1", 3)) == 0);
  CHECK(largest_difference(batch[1], batch[0]) > 0);
  CHECK(largest_difference(batch[1], augment(turn, input, "1", 4)) > 0);
}
