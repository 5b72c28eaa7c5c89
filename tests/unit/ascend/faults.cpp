#include <fmt/core.h>

#include <optional>

#include "augmill/error.hpp"
#include "catch.hpp"
#include "rig.hpp"

// The double aborts at any leak or early release, so each of these also shows that the way out is clean.

namespace augmill::rig {
namespace {

// Both kinds of operator, a copy within the device, and a trip to the CPU. No step rounds, so every side agrees.
const Stages faultable{Pad{2, 2, 2, 2, {FillMode::constant, {9, 8, 7}}}, Effect{Median{}},
                       Effect{Erase{{{1, 2, 3, 4}}}},
                       Warp{Homography::translation(3, 1), {36, 36}, Sampling::bilinear, {FillMode::reflect}}};

void drop_idle_queue(const Device& device, ByteView file) {
  cann_double::configure("fail=any lost=1");
  CHECK_THROWS_AS(render(device, file, {faultable}), EnvironmentError);
}

TEST_CASE("a fault at each call in turn costs no image, and a loss at each call is an EnvironmentError") {
  const Device device = open_double();
  const Bytes file = noise_file({{32, 32}});
  const cv::Mat expected = render({}, file, {faultable}).image();
  drop_idle_queue(device, file);
  cann_double::configure("");
  REQUIRE(render(device, file, {faultable}).stats.on_cpu.size() == 1);
  const std::int64_t calls = cann_double::take_counts()["calls"];
  REQUIRE(calls > 100);

  const std::string kind = GENERATE("status=507018", "status=207001", "status=161002", "lost=1");
  for (std::int64_t at = 1; at <= calls; ++at) {
    CAPTURE(kind, at);
    drop_idle_queue(device, file);  // So that the calls that make a DeviceQueue and fill its pools come every time.
    cann_double::configure(fmt::format("fail=any at={} {}", at, kind));
    try {
      const Outcome outcome = render(device, file, {faultable});
      CHECK(difference(outcome.image(), expected) == 0);
      // Only the release of descriptors follows the last download.
      if (kind == "lost=1")
        CHECK(cann_double::take_counts()["downloads"] == 2);
      else
        CHECK(cann_double::take_counts()["faults"] == 1);
    } catch (const EnvironmentError& error) {
      CHECK(kind == "lost=1");
      CHECK(std::string_view{error.what()}.starts_with("ascend:0 was lost: "));
    }
  }
}

TEST_CASE("a fault in any function at start-up gives a device that works, or an EnvironmentError") {
  open_double();
  cann_double::configure("");
  {
    const Device device{"ascend"};
  }
  const cann_double::Counts counts = cann_double::take_counts();
  const Bytes file = noise_file({{32, 32}});
  const cv::Mat expected = render({}, file, {faultable}).image();
  for (const auto& [function, count] : counts) {
    if (!function.starts_with("acl") || function.ends_with("GetWorkspaceSize")) continue;
    CAPTURE(function);
    try {
      const Device device = open_double("fail=" + function);
      cann_double::configure("");
      CHECK(difference(render(device, file, {faultable}).image(), expected) == 0);
      if (function.starts_with("aclnn")) CHECK(device.warnings().size() == 1);
    } catch (const EnvironmentError& error) {
      CHECK(std::string_view{error.what()}.starts_with("ascend"));
      CHECK((function == "aclInit" || function.starts_with("aclrt")));
    }
  }
}

TEST_CASE("a stage that the device refuses, or has no memory for, runs on the CPU alone") {
  const Device device = open_double("memory=12");
  const Bytes file = noise_file({{640, 480}});
  const Stages stages{Orient{.flip_y = true}, Recolor{{HsvShift{20, 1.5}}}, Orient{.flip_x = true}};
  std::string reason = "recolor: the device is out of memory";
  SECTION("out of memory") {}
  SECTION("refused") {
    cann_double::configure("fail=aclnnAmaxGetWorkspaceSize status=161002");
    reason = "recolor: the device refused it";
  }
  const Outcome outcome = render(device, file, {stages});
  CHECK(outcome.stats.on_cpu == decltype(StageStats::on_cpu){{reason, 1}});
  CHECK(outcome.stats.on_device.at("orient") == 2);
  CHECK(difference(outcome.image(), render({}, file, {stages}).image()) == 0);
}

TEST_CASE("memory does not pile up behind stages that are all refused") {
  const Device device = open_double();
  cann_double::configure("fail=acldvppHorizontalFlipGetWorkspaceSize status=106002 times=99");
  const Outcome outcome =
      render(device, noise_file({{32, 32}}, png), std::vector(20, Stages{Orient{.flip_x = true}}), png);
  CHECK(outcome.stats.on_cpu.at("orient: the device refused it") == 20);
  CHECK(cann_double::take_counts()["aclrtMallocHost"] == 1);
}

TEST_CASE("a device that answers but fails three images in a row is lost; three copies of one image are not") {
  const Device device = open_double();
  const Bytes file = noise_file({{32, 32}});
  const EncodedImage source = read_header(file, {});
  const std::vector<Plan> plans(3, {source.oriented()});
  const auto renderer = make_renderer(device, 0);
  const auto next_image = [&] { renderer->render({source, plans, jpeg}, [](const RenderResult&) {}); };

  cann_double::configure("fail=acldvppDecodeJpeg times=6");
  for (int image = 0; image < 3; ++image) next_image();
  CHECK(renderer->stats().on_cpu.at("encode: the device failed on this picture") == 6);
  CHECK(renderer->stats().on_device.at("encode") == 3);

  cann_double::configure("fail=acldvppDecodeJpeg times=99");
  next_image();
  next_image();
  CHECK_THROWS_AS(next_image(), EnvironmentError);
}

TEST_CASE("two Devices share CANN, which stops with the last") {
  std::optional<Device> first = open_double();
  const Device second{"ascend:1"};
  first.reset();
  CHECK(render(second, noise_file({{32, 32}}), {{}}).stats.on_cpu.empty());
  auto counts = cann_double::take_counts();
  CHECK(counts["aclInit"] + counts["aclFinalize"] == 0);
}

}  // namespace
}  // namespace augmill::rig
