// Times each CPU kernel on one core, beside the OpenCV calls that do its job on a three-channel image.
//
//   kernel_times IMAGE.jpg

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <opencv2/imgproc.hpp>

#include "augmill/jpeg.hpp"
#include "cpu/execute.hpp"
#include "plan/weights.hpp"
#include "util/files.hpp"

namespace {

using namespace augmill;  // NOLINT(*-using-namespace)

constexpr Size size{640, 480};

double median_nanoseconds(const std::function<void()>& work) {
  std::vector<double> times(41);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

class Contest {
 public:
  explicit Contest(const cv::Mat& photograph) {
    cv::resize(photograph, rgb_, {size.width, size.height});
    pixels_ = to_pixels(rgb_, input_);
    fmt::print("| kernel, on {}x{} | augmill, ns a pixel | OpenCV | ratio |\n| --- | --- | --- | --- |\n", size.width,
               size.height);
  }

  void time(const char* name, const Stage& stage, const std::function<void(const cv::Mat&, cv::Mat&)>& peer) {
    const auto pixels = static_cast<double>(size.area());
    cv::Mat result;
    const double ours = median_nanoseconds([&] { execute(stage, pixels_, 3, output_, Precision::fast); }) / pixels;
    const double theirs = median_nanoseconds([&] { peer(rgb_, result); }) / pixels;
    fmt::print("| {} | {:.2f} | {:.2f} | {:.1f}x |\n", name, ours, theirs, theirs / ours);
  }

 private:
  cv::Mat rgb_;
  PixelBuffer input_, output_;
  Pixels pixels_;
};

void opencv_hsv(const cv::Mat& in, cv::Mat& out) {
  cv::Mat3b table(1, 256);
  for (int i = 0; i < 256; ++i) table(i) = cv::Vec3d{1.0 * ((i + 5) % 180), i * 1.2, i * 0.9};
  cv::cvtColor(in, out, cv::COLOR_RGB2HSV);
  cv::LUT(out, table, out);
  cv::cvtColor(out, out, cv::COLOR_HSV2RGB);
}

void opencv_elastic(const cv::Mat& in, cv::Mat& out, double sigma) {
  cv::Mat2f map(in.size());
  cv::randn(map, cv::Scalar::all(0), cv::Scalar::all(8 * sigma));
  cv::GaussianBlur(map, map, {}, sigma);
  for (int y = 0; y < map.rows; ++y)
    for (int x = 0; x < map.cols; ++x) map(y, x) += cv::Vec2f(static_cast<float>(x), static_cast<float>(y));
  cv::remap(in, out, map, {}, cv::INTER_LINEAR, cv::BORDER_REFLECT);
}

void time_kernels(Contest contest) {
  const Box all = to_box(whole(size));
  const Border reflect{FillMode::reflect};
  const Homography turn{{0.97, 0.21, -40, -0.21, 0.97, 75, 0, 0, 1}},
      tilt{{1.1, 0.1, -20, 0.05, 1.2, -30, 1e-4, 2e-4, 1}};
  constexpr int backwards = cv::INTER_LINEAR | cv::WARP_INVERSE_MAP;
  using In = const cv::Mat&;
  using Out = cv::Mat&;

  contest.time("shrink to 224x224", Resample{all, {224, 224}},
               [](In in, Out out) { cv::resize(in, out, {224, 224}, 0, 0, cv::INTER_AREA); });
  contest.time("enlarge to 800x600", Resample{all, {800, 600}},
               [](In in, Out out) { cv::resize(in, out, {800, 600}); });
  contest.time("hsv", Recolor{{HsvShift{10, 1.2, 0.9}}}, opencv_hsv);
  contest.time("affine", Warp{turn, size, Sampling::bilinear, reflect}, [&](In in, Out out) {
    cv::warpAffine(in, out, cv::Matx23d(turn.m.data()), in.size(), backwards, cv::BORDER_REFLECT);
  });
  contest.time("perspective", Warp{tilt, size},
               [&](In in, Out out) { cv::warpPerspective(in, out, cv::Matx33d(tilt.m.data()), in.size(), backwards); });
  for (const int taps : {5, 19})
    contest.time(fmt::format("blur {0}x{0}", taps).c_str(),
                 SeparableFilter{gaussian_taps(taps / 6.0, taps), gaussian_taps(taps / 6.0, taps), {FillMode::mirror}},
                 [&](In in, Out out) { cv::GaussianBlur(in, out, {taps, taps}, taps / 6.0); });
  for (const double sigma : {5, 50})
    contest.time(fmt::format("elastic, sigma {}", sigma).c_str(),
                 Warp{ElasticMap{RandomKey{1}, 8, sigma}, size, Sampling::bilinear, reflect},
                 [&](In in, Out out) { opencv_elastic(in, out, sigma); });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument{"usage: kernel_times IMAGE.jpg"};
  cv::setNumThreads(0);
  Bytes file;
  read_file(argv[1], file);
  time_kernels(Contest{decode_jpeg(file, {.mode = ReadMode::rgb})});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
