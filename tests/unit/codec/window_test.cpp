#include <opencv2/core.hpp>

#include "augmill/error.hpp"
#include "catch.hpp"
#include "codec/codec.hpp"
#include "plain_libjpeg.hpp"

using namespace augmill;

namespace {

// Often one or two pixels, and often against an edge: that is where upsampling changes its ways.
cv::Range random_span(cv::RNG& random, int side) {
  const int length = random.uniform(1, (random.uniform(0, 2) == 0 ? std::min(side, 2) : side) + 1);
  const std::array starts{0, side - length, random.uniform(0, side - length + 1), random.uniform(0, side - length + 1)};
  const int start = starts[random.uniform(0, 4)];
  return {start, start + length};
}

// One decoder for all files, as a worker has. Without EOI, it reads on past the window.
void check_windows(const Bytes& file, int channels, cv::RNG& random, bool with_eoi = true) {
  static Decoder decoder;
  PixelBuffer buffer;
  const ByteView bytes(file.data(), file.size() - (with_eoi ? 0 : 2));
  const EncodedImage source = read_header(bytes, {.mode = channels == 1 ? ReadMode::gray : ReadMode::rgb});
  for (const int scale_num : {1, 2, 4, 8}) {
    const cv::Mat expected = plain::decode(file, channels, scale_num);
    for (int i = 0; i < 8; ++i) {
      const cv::Range columns = i == 0 ? cv::Range(0, expected.cols) : random_span(random, expected.cols);
      const cv::Range rows = i == 0 ? cv::Range(0, expected.rows) : random_span(random, expected.rows);
      const Rect region{columns.start, rows.start, columns.size(), rows.size()};
      CAPTURE(channels, scale_num, region.x, region.y, region.width, region.height);
      const cv::Mat decoded = to_mat(decoder.decode(source, {scale_num, region}, buffer), channels);
      REQUIRE(plain::same(decoded, expected(rows, columns)));

      EncodedImage cut = source;
      cut.bytes = ByteView(file).first(file.size() - 4);
      REQUIRE_THROWS_AS(decoder.decode(cut, {scale_num, region}, buffer), InputError);
    }
  }
}

}  // namespace

TEST_CASE("any window of any JPEG has the pixels that libjpeg gives for the whole") {
  using Sampling = std::array<int, 3>;
  const Sampling sampling = GENERATE(Sampling{0x11, 0x11, 0x11}, Sampling{0x21, 0x11, 0x11}, Sampling{0x12, 0x11, 0x11},
                                     Sampling{0x22, 0x11, 0x11}, Sampling{0x41, 0x11, 0x11}, Sampling{0x14, 0x11, 0x11},
                                     Sampling{0x42, 0x11, 0x11}, Sampling{0x24, 0x11, 0x11}, Sampling{0x31, 0x11, 0x11},
                                     Sampling{0x22, 0x21, 0x12}, Sampling{0x22, 0x12, 0x12}, Sampling{0x11, 0x22, 0x22},
                                     Sampling{0x41, 0x21, 0x21}, Sampling{0x12, 0x12, 0x12});
  const auto scans = GENERATE(plain::Scans::one, plain::Scans::one_per_component, plain::Scans::progressive);

  cv::RNG random(sampling[0] * 1000 + sampling[1] * 10 + static_cast<int>(scans));
  for (int round = 0; round < 12; ++round) {
    const cv::Size size(random.uniform(1, round < 3 ? 20 : 130), random.uniform(1, round < 3 ? 20 : 130));
    const int stored_channels = round % 6 == 5 ? 1 : 3;
    const plain::Coding coding{.sampling = sampling,
                               .scans = scans,
                               .quality = std::array{100, 90, 50, 5}[random.uniform(0, 4)],
                               .restart_interval = std::array{0, 0, 1, 7}[random.uniform(0, 4)],
                               .optimized_tables = random.uniform(0, 2) == 0,
                               .arithmetic = round == 7};
    CAPTURE(sampling, scans, round, size.width, size.height);
    const Bytes file = plain::encode(plain::noise(size, stored_channels, random.next()), coding);
    check_windows(file, round % 5 == 4 ? 1 : 3, random, /*with_eoi=*/round % 4 != 2);
  }
}

TEST_CASE("a progressive JPEG whose encoder left out the last scans has one value for each pixel") {
  Bytes file = plain::encode(plain::noise({100, 90}, 3), {.scans = plain::Scans::progressive});
  const std::array<std::uint8_t, 2> start_of_scan{0xFF, 0xDA};
  for (int dropped = 0; dropped < 8; ++dropped) {
    file.erase(std::ranges::find_end(file, start_of_scan).begin(), file.end() - 2);
  }
  cv::RNG random(1);
  check_windows(file, 3, random);
}

TEST_CASE("the longest codes and the largest coefficients decode as in libjpeg") {
  cv::Mat image = plain::noise({320, 240}, 3) > 127;
  image(cv::Rect(0, 0, 8, 8)) = cv::Scalar::all(0);
  image(cv::Rect(8, 0, 8, 8)) = cv::Scalar::all(255);
  const bool optimized = GENERATE(false, true);
  cv::RNG random(2);
  check_windows(plain::encode(image, {.sampling = {0x42, 0x11, 0x11}, .quality = 100, .optimized_tables = optimized}),
                3, random);
}
