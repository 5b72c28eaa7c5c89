#include "cpu/decode_plan.hpp"

#include "augmill/jpeg.hpp"
#include "catch.hpp"
#include "cpu/renderer.hpp"
#include "images.hpp"

using namespace augmill;

namespace {

constexpr Size camera{4001, 3003};
const EncodedImage photograph{.stored = camera, .scales = Scales::eighths};

DecodePlan decoding_for(std::vector<Stage> stages, const EncodedImage& source = photograph, bool exact = false) {
  return plan_decoding({source.oriented(), std::move(stages)}, exact, source.orientation, source.scales);
}

Resample shrink_of(Size from, Size to) { return {to_box(whole(from)), to}; }

}  // namespace

TEST_CASE("decode_reduced scales by scale_num, not by the rounded-up size") {
  const DecodePlan decoding = decoding_for({shrink_of(camera, {512, 512})});
  CHECK(decoding.window == DecodeRegion{2, {0, 0, 1001, 751}, Reduction::lowest_frequencies});
  CHECK(std::get<Resample>(decoding.plan.stages.at(0)).source == Box{0, 0, 1000.25, 750.75});
}

TEST_CASE("decode_reduced leaves out the pixels that a crop cuts through") {
  const DecodePlan decoding = decoding_for({Crop{{803, 405, 2000, 2000}}, shrink_of({2000, 2000}, {100, 100})});
  CHECK(decoding.window == DecodeRegion{1, {101, 51, 249, 249}, Reduction::lowest_frequencies});
  CHECK(std::get<Resample>(decoding.plan.stages.at(0)).source == Box{-0.625, -0.375, 250, 250});
}

TEST_CASE("decode_reduced reaches past the orientation, but no further than it may") {
  const DecodePlan turned = decoding_for({shrink_of({3003, 4001}, {300, 400})},
                                         {.stored = camera, .orientation = 6, .scales = Scales::eighths});
  CHECK(describe(turned.plan) == "501x376x3 > resample 400x300 bilinear > orient transpose flip-x");

  const Resample shrink = shrink_of(camera, {224, 224});
  CHECK(decoding_for({shrink}, photograph, true).window.scale_num == 8);
  CHECK(decoding_for({shrink}, {.format = Format::png, .stored = camera}).window.scale_num == 8);
  CHECK(decoding_for({shrink, Effect{Equalize{}}}).window.scale_num == 8);
  CHECK(decoding_for({Resample{shrink.source, shrink.size, Interpolation::bilinear, false}}).window.scale_num == 8);
  CHECK(decoding_for({shrink_of(camera, {224, 2900})}).window.scale_num == 8);
}

TEST_CASE("decode_reduced takes the smallest scale that the file has") {
  const Plan plan{{camera}, {shrink_of(camera, {900, 900})}};
  const auto scale_for = [&](Scales scales) { return plan_decoding(plan, false, 1, scales).window.scale_num; };
  CHECK(scale_for(Scales::eighths) == 3);
  CHECK(scale_for(Scales::powers_of_two) == 4);
  CHECK(scale_for(Scales::full) == 8);
}

TEST_CASE("decode_region takes a crop, or what the taps reach") {
  const DecodePlan cropped = decoding_for({Orient{.flip_x = true}, Crop{{1, 20, 300, 200}}});
  CHECK(cropped.window == DecodeRegion{8, {3700, 20, 300, 200}});
  CHECK(describe(cropped.plan) == "300x200x3 > orient flip-x");

  const Crop part{{100, 200, 50, 60}};
  CHECK(decoding_for({shrink_of(camera, {8002, 6006}), part}).window.region == Rect{49, 99, 27, 32});
  CHECK(decoding_for({Warp{Homography::translation(7.5, 0), camera}, part}).window.region == Rect{106, 199, 53, 62});
  CHECK(decoding_for({Warp{Homography::translation(-120, 0), camera, {}, {FillMode::wrap}}, part}).window.region ==
        whole(camera));
}

TEST_CASE("copies share a decode and a prefix, and still get the bytes that they get alone") {
  const Bytes file = encode_jpeg(noise_image({333, 251}));
  const EncodedImage source = read_header(file, {});
  const Shape shape = source.oriented();
  const SeparableFilter blur{{0.25, 0.5, 0.25}, {1}};
  const std::vector<Plan> plans{
      {shape, {blur, Crop{{3, 5, 70, 90}}, Recolor{{HsvShift{10}}}, Orient{true}}},
      {shape, {Crop{{150, 130, 170, 110}}, shrink_of({170, 110}, {40, 40})}},
      {shape, {blur, Crop{{3, 5, 70, 90}}, Recolor{{HsvShift{50}}}, blur, blur}},
      {shape, {Crop{{10, 3, 140, 120}}, shrink_of({140, 120}, {40, 40})}},
      {shape, {Crop{{17, 200, 33, 33}}}},
      {shape, {blur, Crop{{3, 5, 70, 90}}}},
  };
  const auto render = [&](std::span<const Plan> some) {
    std::vector<Bytes> files(some.size());
    make_cpu_renderer()->render(
        {source, some, WriteOptions{.format = OutputFormat::npy}},
        [&](const RenderResult& done) { files.at(done.plan).assign(done.bytes.begin(), done.bytes.end()); });
    return files;
  };
  const std::vector<Bytes> together = render(plans);
  for (std::size_t i = 0; i < plans.size(); ++i) {
    CAPTURE(i);
    CHECK_FALSE(together[i].empty());
    CHECK((together[i] == render({&plans[i], 1}).front()));
  }
}
