#include <thread>

#include "augmill/error.hpp"
#include "catch.hpp"
#include "plan/weights.hpp"
#include "rig.hpp"

namespace augmill::rig {
namespace {

using Reasons = decltype(StageStats::on_cpu);

const Stage mirror_stage = Orient{.flip_x = true}, median_stage = Effect{Median{}};

Stages five_headline_stages(Size size) {
  constexpr Size small{64, 48};
  return {Resample{to_box(whole(size)), small}, Recolor{{HsvShift{12, 1.2, 1.25}}},
          Warp{Homography{{1, 0.2, -3, -0.2, 1, 5, 0, 0, 1}}, small, Sampling::bilinear, {FillMode::reflect}},
          SeparableFilter{gaussian_taps(1.5), gaussian_taps(1.5), {FillMode::mirror}},
          Warp{ElasticMap{RandomKey{3}, 8, 5}, small, Sampling::bilinear, {FillMode::reflect}}};
}

TEST_CASE("the five headline operators stay on the device, with one decode, and one wait and download for a copy") {
  const Device device = open_double();
  constexpr Size size{200, 150};
  const Bytes file = noise_file({size});
  const std::vector<Stages> copies(3, five_headline_stages(size));
  const Outcome outcome = render(device, file, copies);
  CHECK(outcome.stats.on_cpu.empty());
  CHECK(outcome.stats.on_device ==
        Reasons{{"decode", 1}, {"resample", 3}, {"recolor", 3}, {"warp", 6}, {"filter", 3}, {"encode", 3}});

  auto counts = cann_double::take_counts();
  CHECK(counts["acldvppDecodeJpeg"] == 1);
  CHECK(counts["aclnnGridSampler2D"] == 6);
  CHECK(counts["acldvppEncodeJpeg"] == 3);
  CHECK(counts["aclrtSynchronizeStreamWithTimeout"] == 3);
  CHECK(counts["downloads"] == 3);
  CHECK(counts["downloaded bytes"] == 3 * std::ssize(outcome.files[0]));
  // Beside the file go tables of taps, but no pixels and no grid, which alone would be 8 bytes a pixel.
  CHECK(counts["uploaded bytes"] - std::ssize(file) < 3 * 64 * 48 * 8);

  SECTION("and pooled memory serves the next image") {
    CHECK(render(device, file, copies).files == outcome.files);
    counts = cann_double::take_counts();
    CHECK(counts["aclrtMalloc"] + counts["aclrtMallocHost"] + counts["aclrtCreateContext"] == 0);
  }
}

TEST_CASE("an image crosses as seldom as it can, and each stage on the CPU has its reason") {
  const Device device = open_double();
  const std::string no_route = "effect: no route on the device";
  const auto [stages, output, downloads, on_cpu] = GENERATE_COPY(table<Stages, WriteOptions, int, Reasons>({
      {{}, jpeg, 1, {}},
      {{mirror_stage}, png, 1, {{"encode: not a JPEG", 1}}},
      {{mirror_stage}, {OutputFormat::jpeg, 90, Subsampling::s444}, 1, {{"encode: not 4:2:0", 1}}},
      {{Crop{{0, 0, 33, 32}}}, jpeg, 1, {{"encode: a side is odd", 1}}},
      {{median_stage, mirror_stage}, jpeg, 1, {{"decode: to save a transfer", 1}, {no_route, 1}}},
      {{mirror_stage, median_stage}, jpeg, 1, {{no_route, 1}, {"encode: to save a transfer", 1}}},
      {{mirror_stage, median_stage, Crop{{2, 2, 34, 32}}, mirror_stage, median_stage, mirror_stage},
       jpeg,
       2,
       {{no_route, 2}, {"crop: to save a transfer", 1}, {"orient: to save a transfer", 1}}},
  }));
  const Bytes file = noise_file({{40, 36}});
  const Outcome outcome = render(device, file, {stages}, output);
  CAPTURE(outcome.explanations);
  CHECK(outcome.stats.on_cpu == on_cpu);
  CHECK(cann_double::take_counts()["downloads"] == downloads);
  CHECK(difference(outcome.image(), render({}, file, {stages}, output).image()) == 0);
}

TEST_CASE("a copy does not depend on the others in its order") {
  const Device device = open_double();
  const Bytes file = noise_file({{80, 60}});
  const std::vector<Stages> copies{{median_stage},
                                   five_headline_stages({80, 60}),
                                   {},
                                   {Crop{{3, 3, 9, 9}}, median_stage},
                                   {median_stage, mirror_stage}};
  const Outcome together = render(device, file, copies);
  CHECK(together.stats.on_device.at("decode") == 1);
  CHECK(together.stats.on_cpu.at("decode: to save a transfer") == 1);
  for (std::size_t copy = 0; copy < copies.size(); ++copy) {
    CHECK(render(device, file, {copies[copy]}).files[0] == together.files[copy]);
  }
}

TEST_CASE("workers share the cards, and write the same bytes on each") {
  const Device device = open_double("devices=3", "ascend:2,0");
  const Bytes file = noise_file({{80, 60}});
  std::array<Outcome, 4> outcomes;
  std::vector<std::thread> workers;
  workers.reserve(outcomes.size());
  for (int worker = 0; worker < 4; ++worker) {
    workers.emplace_back([&, worker] {
      outcomes.at(worker) = render(device, file, std::vector(3, five_headline_stages({80, 60})), jpeg, true, worker);
    });
  }
  for (std::thread& worker : workers) worker.join();
  auto counts = cann_double::take_counts();
  CHECK(counts["launches on 0"] > 0);
  CHECK(counts["launches on 1"] == 0);
  CHECK(counts["launches on 2"] == counts["launches on 0"]);
  for (const Outcome& outcome : outcomes) CHECK(outcome.files == outcomes[0].files);
}

TEST_CASE("a JPEG that is cut inside its scan fails on both, even if it ends in EOI") {
  const Device device = open_double();
  Bytes file = noise_file({{64, 64}});
  const int ending = GENERATE(0, 2);
  file.erase(file.end() - GENERATE(40, 1500), file.end() - ending);
  const Outcome outcome = render(device, file, {{}, {mirror_stage}});
  CHECK(outcome.errors.size() == 2);
  CHECK(outcome.errors == render({}, file, {{}, {mirror_stage}}).errors);
  CHECK_THROWS_AS(decoded(file, device), InputError);
  CHECK(cann_double::take_counts()["uploads"] == 0);
}

TEST_CASE("a file that overflows DVPP's buffer is encoded again on the CPU") {
  const Device device = open_double();
  const cv::Mat image = noise({{1344, 1024}});
  constexpr WriteOptions best{OutputFormat::jpeg, 100};
  const Bytes file = encode_image(image, best, device);
  CHECK(cann_double::take_counts()["acldvppEncodeJpeg"] == 1);
  CHECK(file.size() > 2 << 20);
  CHECK((file == encode_image(image, best, {})));
}

TEST_CASE("the library's calls decode and encode on the device") {
  const Device device = open_double(GENERATE("", "quirk=padded_jpeg"));
  const cv::Mat image = noise({{60, 50}, GENERATE(1, 3)})(cv::Rect{3, 4, 48, 34});
  const Bytes file = encode_image(image, jpeg, device);
  CHECK(file.back() == 0xD9);
  CHECK(difference(decoded(file, device), decoded(encode_image(image, jpeg, {}))) == 0);
  auto counts = cann_double::take_counts();
  CHECK(counts["acldvppEncodeJpeg"] == 1);
  CHECK(counts["acldvppDecodeJpeg"] == 1);
}

}  // namespace
}  // namespace augmill::rig
