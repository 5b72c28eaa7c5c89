#include <opencv2/imgproc.hpp>

#include "augmill/error.hpp"
#include "catch.hpp"
#include "codec/codec.hpp"
#include "plain_libjpeg.hpp"
#include "targets.hpp"

using namespace augmill;

namespace {

cv::Mat decode_window(const Bytes& file, const DecodeRegion& window, int channels = 3) {
  static Decoder decoder;
  PixelBuffer buffer;
  const EncodedImage source = read_header(file, {.mode = channels == 1 ? ReadMode::gray : ReadMode::rgb});
  return to_mat(decoder.decode(source, window, buffer), channels);
}

Rect random_region(cv::RNG& random, cv::Size size) {
  const int x = random.uniform(0, size.width), y = random.uniform(0, size.height);
  return {x, y, random.uniform(1, size.width - x + 1), random.uniform(1, size.height - y + 1)};
}

cv::Mat part_of(const cv::Mat& image, Rect part) { return image(cv::Rect(part.x, part.y, part.width, part.height)); }

auto luma_samplings() { return Catch::Generators::values({0x11, 0x21, 0x22}); }

// The pixels, or else the cause of the failure.
struct Outcome {
  cv::Mat pixels;
  std::string error;
};

Outcome outcome_of(const Bytes& file, Size size) try {
  return {decode_window(file, {8, whole(size)})};
} catch (const InputError& error) {
  return {{}, error.what()};
}

}  // namespace

TEST_CASE("a scan that is decoded in several streams has libjpeg's pixels") {
  const int luma = GENERATE(luma_samplings());
  cv::RNG random(luma);
  for (int round = 0; round < 8; ++round) {
    // In the last round, a flat area fills a stream's buffer from a few bytes.
    const cv::Size size =
        round == 7 ? cv::Size(1500, 900) : cv::Size(random.uniform(150, 400), random.uniform(150, 300));
    const int channels = round % 4 == 2 ? 1 : 3;
    cv::Mat image = plain::noise(size, channels, random.next());
    if (round % 3 == 0) cv::blur(image, image, {3, 3});
    if (round == 7) image.rowRange(16, 890) = cv::Scalar::all(90);
    const Bytes file = plain::encode(image, {.sampling = {luma, 0x11, 0x11},
                                             .quality = std::array{100, 95, 80, 50}[random.uniform(0, 4)],
                                             .optimized_tables = round % 2 == 0});
    const cv::Mat expected = plain::decode(file, channels);
    const Rect part = random_region(random, size);
    CAPTURE(luma, round);
    for_each_target([&] {
      REQUIRE(plain::same(decode_window(file, {8, whole({size.width, size.height})}, channels), expected));
      REQUIRE(plain::same(decode_window(file, {8, part}, channels), part_of(expected, part)));
    });
  }
}

TEST_CASE("damage gets the same verdict in several streams as in one, and otherwise libjpeg's pixels") {
  const int luma = GENERATE(luma_samplings());
  const int channels = GENERATE(1, 3);
  cv::RNG random(luma + channels);
  const Bytes intact =
      plain::encode(plain::noise({160, 120}, channels), {.sampling = {luma, 0x11, 0x11}, .quality = 95});
  int refused = 0;
  for (int round = 0; round < 100; ++round) {
    Bytes file = intact;
    const int at = round % 10 == 0 ? random.uniform(3, 30) : random.uniform(3, static_cast<int>(file.size()) - 700);
    file.end()[-at] = random.uniform(0, 255);
    const Outcome outcome = outcome_of(file, {160, 120});

    // A restart interval that never ends changes nothing, but is decoded in one stream.
    Bytes in_one_stream = file;
    in_one_stream.insert(in_one_stream.begin() + 2, {0xFF, 0xDD, 0, 4, 0xFF, 0xFF});
    CAPTURE(luma, channels, round);
    REQUIRE(outcome.error == outcome_of(in_one_stream, {160, 120}).error);
    if (outcome.error.empty()) REQUIRE(plain::same(outcome.pixels, plain::decode(file)));
    refused += outcome.error.empty() ? 0 : 1;
  }
  CHECK(refused > 10);
  CHECK(refused < 90);
}

TEST_CASE("coefficients that overflow libjpeg's arithmetic still give its pixels") {
  Bytes file = plain::encode(plain::noise({64, 48}, 3) > 127, {.quality = 100});
  const auto table = std::ranges::search(file, std::array<std::uint8_t, 2>{0xFF, 0xDB}).begin();
  std::fill_n(table + 5, 64, GENERATE(9, 40, 255));
  CHECK(plain::same(decode_window(file, {8, {0, 0, 64, 48}}), plain::decode(file)));
}

TEST_CASE("a reduced block is the inverse DCT of its lowest frequencies") {
  const int size = GENERATE(range(1, 8));
  const Bytes file = plain::encode(plain::noise({72, 24}, 1) / 2 + 64, {.quality = 100});
  const cv::Mat1d full = plain::decode(file, 1);
  cv::Mat1d shrink(size, 8, 0.0);
  for (int to = 0; to < size; ++to)
    for (int from = 0; from < 8; ++from)
      for (int frequency = 0; frequency < size; ++frequency)
        shrink(to, from) += (frequency == 0 ? 0.125 : 0.25) * std::cos((from + 0.5) * frequency * CV_PI / 8) *
                            std::cos((to + 0.5) * frequency * CV_PI / size);
  cv::Mat1d expected(3 * size, 9 * size);
  for (int y = 0; y < 3; ++y)
    for (int x = 0; x < 9; ++x)
      expected(cv::Rect(x * size, y * size, size, size)) = shrink * full(cv::Rect(8 * x, 8 * y, 8, 8)) * shrink.t();
  const cv::Mat1d reduced = decode_window(file, {size, {0, 0, 9 * size, 3 * size}, Reduction::lowest_frequencies}, 1);
  CHECK(cv::norm(reduced, expected, cv::NORM_INF) < 1.25);  // Half a level each for this rounding and for libjpeg's.
}

TEST_CASE("a reduced image is near libjpeg's, and the same in any window and on every target") {
  const int luma = GENERATE(luma_samplings());
  const int scale_num = GENERATE(range(1, 8));
  cv::RNG random(luma + scale_num);
  cv::Mat image;
  cv::resize(plain::noise({6, 5}, 3), image, {random.uniform(150, 200), random.uniform(120, 150)}, 0, 0,
             cv::INTER_CUBIC);
  const Bytes file = plain::encode(image, {.sampling = {luma, 0x11, 0x11}});
  const cv::Mat libjpegs = plain::decode(file, 3, scale_num);
  const cv::Mat all =
      decode_window(file, {scale_num, whole({libjpegs.cols, libjpegs.rows}), Reduction::lowest_frequencies});
  CAPTURE(luma, scale_num);
  // At 1/8, libjpeg repeats chroma samples where this interpolates.
  CHECK(cv::PSNR(all, libjpegs) > (scale_num == 1 && luma == 0x21 ? 20 : 40));
  for_each_target([&] {
    for (int round = 0; round < 6; ++round) {
      const Rect part = random_region(random, all.size());
      REQUIRE(plain::same(decode_window(file, {scale_num, part, Reduction::lowest_frequencies}), part_of(all, part)));
    }
  });
}
