#include <set>

#include "ascend/ascend.hpp"
#include "catch.hpp"
#include "cpu/execute.hpp"
#include "device/accelerator.hpp"
#include "plan/weights.hpp"
#include "rig.hpp"

namespace augmill::rig {
namespace {

// Stages of every kind that has a route, with awkward values among the ordinary ones.
class StageMaker {
 public:
  StageMaker(cv::RNG& random, Shape shape) : random_(random), size_(shape.size), gray_(shape.channels == 1) {}

  Stages all() {
    return {
        Crop{rect()},
        Pad{upto(70), upto(9), upto(9), upto(50), border()},
        Orient{coin(), coin(), coin()},
        Resample{to_box(whole(size_)), other_size(), static_cast<Interpolation>(upto(4)), coin()},
        warp(affine()),
        warp(perspective()),
        warp(ElasticMap{RandomKey{random_.next()}, between(0, 40), between(0.5, 12)}),
        warp(LensMap{{size_.width / 2.0, size_.height / 2.0}, {60, 50}, between(-0.5, 0.5)}),
        Warp{nearest_map(), other_size(), Sampling::nearest, border()},
        SeparableFilter{taps(), taps(), border()},
        Recolor{{HsvShift{between(-400, 400), between(0, 2), between(0, 2), between(-0.3, 0.3), between(-0.3, 0.3)}}},
        Recolor{{HsvShift{.hue_degrees = between(-400, 400)}}},
        Recolor{{HsvShift{.saturation = coin() ? 1 : between(0, 3), .value = between(0, 1.5)}}},
        Recolor{{lookup()}},
        Recolor{{ChannelMix{{gray_weights, gray_weights, gray_weights}, coin() ? 1 : 3}}},
        Recolor{{ChannelMix{{{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}}}}},
        Recolor{{ChannelMix{{{{1.4, -0.2, -0.2}, {0.3, 0.3, 0.4}, {-1, 1, 1}}}}}},
        Effect{Convolve{{5, 3}, {0, 0.1, 0, 0.2, -0.3, 0.1, 0, 1, 0, 0.2, -0.4, 0, 0, 0.1, 0}}},
        Effect{ContrastAboutMean{between(0, 2)}},
        Effect{Erase{{rect(), rect()}, color()}}};
  }

 private:
  int upto(int most) { return random_.uniform(0, most + 1); }
  bool coin() { return upto(1) == 1; }
  double between(double low, double high) { return random_.uniform(low, high); }
  std::uint8_t intensity() { return static_cast<std::uint8_t>(upto(255)); }
  Size other_size() { return {1 + upto(90), 1 + upto(70)}; }
  std::vector<double> taps() { return gaussian_taps(between(0.2, 4), coin() ? 0 : 1 + 2 * upto(2)); }
  Border border() { return {static_cast<FillMode>(upto(4)), coin() ? color() : Color{}}; }
  Warp warp(const Map& map) { return {map, upto(3) == 0 ? other_size() : size_, Sampling::bilinear, border()}; }

  Color color() {
    const std::uint8_t first = intensity();
    return gray_ ? Color{first, first, first} : Color{first, intensity(), intensity()};
  }

  Rect rect() {
    const int x = upto(size_.width - 1), y = upto(size_.height - 1);
    return {x, y, 1 + upto(size_.width - x - 1), 1 + upto(size_.height - y - 1)};
  }

  Homography affine() {
    const double reach = upto(3) == 0 ? 500 : 10;
    return {{between(0.6, 2), between(-0.5, 0.5), between(-reach, reach), between(-0.5, 0.5), between(0.6, 2),
             between(-reach, reach), 0, 0, 1}};
  }

  Homography perspective() {
    Homography map = affine();
    map.m[6] = between(-0.003, 0.01);
    map.m[7] = between(-0.003, 0.01);
    return map;
  }

  // In quarters, which every precision holds, so that many samples lie exactly halfway and must round to even.
  Homography nearest_map() {
    return {{0.5 + upto(6) / 4.0, 0.25, upto(80) / 4.0 - 10, -0.25, 1.25, upto(80) / 4.0 - 10, 0, 0, 1}};
  }

  Lookup lookup() {
    Lookup tables;
    for (int index = 0; index < 256; ++index) {
      const Color value = color();
      for (int channel = 0; channel < 3; ++channel) tables.tables.at(channel).at(index) = value.at(channel);
    }
    return tables;
  }

  cv::RNG& random_;
  Size size_;
  bool gray_;
};

TEST_CASE("every route that candidates to run a random stage is within its tolerance of the CPU") {
  const Device device = open_double();
  const auto accelerator = ascend::open({0});
  const auto queue = accelerator->open_queue(0);
  std::set<const DeviceRoute*> reached;
  cv::RNG random{7};
  for (int round = 0; round < 60; ++round) {
    const int most = round % 4 == 0 ? 4 : 70;
    const Shape shape{{random.uniform(1, most), random.uniform(1, most)}, round % 3 == 0 ? 1 : 3};
    const cv::Mat image = noise(shape, round);
    for (const Stage& stage : StageMaker{random, shape}.all()) {
      PixelBuffer input, output;
      const cv::Mat expected =
          to_mat(execute(stage, to_pixels(image, input), shape.channels, output), shape_after(stage, shape).channels);
      const auto candidates = accelerator->candidates(stage, shape);
      CAPTURE(round, describe({shape, {stage}}));
      CHECK(candidates.back().unsupported.empty());
      for (const Candidate& candidate : candidates) {
        if (!candidate.unsupported.empty()) continue;
        CAPTURE(candidate.route->name);
        const cv::Mat actual = queue->download(queue->run(*candidate.route, stage, queue->upload(image)));
        CHECK(difference(actual, expected) <= candidate.route->tolerance);
        reached.insert(candidate.route);
      }
    }
  }
  CHECK(reached.size() == accelerator->routes().size() - 3);  // All but decode, encode and the grouped shuffle.
}

TEST_CASE("stages past each of DVPP's limits stay on the device") {
  const Device device = open_double();
  const auto [size, stage] = GENERATE(table<Size, Stage>({
      {{4097, 4}, Orient{.flip_x = true}},
      {{6, 8193}, Recolor{{HsvShift{.hue_degrees = 30}}}},
      {{5, 9}, SeparableFilter{gaussian_taps(1, 5), gaussian_taps(1, 5), {FillMode::mirror}}},
      {{9, 9}, Crop{{1, 1, 6, 3}}},
      {{9, 9}, Pad{.left = 2048}},
      {{9, 9}, Pad{.top = 9, .border = {FillMode::reflect}}},
      {{128, 17}, Resample{{0, 0, 128, 17}, {4098, 17}, Interpolation::bilinear, false}},
      {{4000, 4}, Resample{{0, 0, 4000, 4}, {7, 4}}},
      {{9, 9}, Warp{Homography::translation(1e5 + 0.25, 0), {9, 9}, Sampling::bilinear, {FillMode::nearest}}},
      {{9, 9}, Warp{Homography{{1, 0, 0, 0, 1, 0, -1 / 4.5, 0, 1}}, {9, 9}}},   // A column on the horizon.
      {{300, 200}, SeparableFilter{{1}, gaussian_taps(20), {FillMode::wrap}}},  // More taps than one gather takes.
  }));
  const Bytes file = noise_file({size}, png);
  const Outcome outcome = render(device, file, {{stage}}, png, false);
  CAPTURE(outcome.explanations);
  CHECK(outcome.stats.on_device.at(kind_of(stage)) == 1);
  CHECK(difference(outcome.image(), render({}, file, {{stage}}, png).image()) <= 1);
}

TEST_CASE("an exact run does without the routes whose arithmetic is not documented") {
  const Device device = open_double();
  const bool exact = GENERATE(false, true);
  render(device, noise_file({{40, 32}}), {{Recolor{{HsvShift{.hue_degrees = 30}}}}}, jpeg, exact);
  auto counts = cann_double::take_counts();
  CHECK(counts["acldvppAdjustHue"] == (exact ? 0 : 1));
  CHECK(counts["aclnnAmin"] == (exact ? 1 : 0));
}

}  // namespace
}  // namespace augmill::rig
