#include <opencv2/core.hpp>

#include "catch.hpp"
#include "codec/codec.hpp"
#include "plain_libjpeg.hpp"
#include "targets.hpp"

using namespace augmill;

namespace {

void check_against_libjpeg(const cv::Mat& image, int quality, Subsampling subsampling) {
  static Encoder encoder;
  const int luma = image.channels() == 1 || subsampling == Subsampling::s444 ? 0x11
                   : subsampling == Subsampling::s422                        ? 0x21
                                                                             : 0x22;
  const Bytes expected = plain::encode(image, {.sampling = {luma, 0x11, 0x11}, .quality = quality});
  PixelBuffer buffer;
  const Pixels pixels = to_pixels(image, buffer);
  CAPTURE(image.cols, image.rows, image.channels(), quality, luma);
  for_each_target([&] {
    const WriteOptions options{OutputFormat::jpeg, quality, subsampling};
    REQUIRE(std::ranges::equal(encoder.encode(ImageView{pixels, image.channels()}, options), expected));
  });
}

auto subsamplings() { return Catch::Generators::values({Subsampling::s420, Subsampling::s422, Subsampling::s444}); }

}  // namespace

TEST_CASE("a JPEG has libjpeg's bytes at every quality, and at any size") {
  const Subsampling subsampling = GENERATE(subsamplings());
  cv::RNG random(static_cast<int>(subsampling) + 1);
  for (int quality = 1; quality <= 100; ++quality) {
    const cv::Size size(random.uniform(1, quality % 2 == 0 ? 20 : 150), random.uniform(1, 50));
    check_against_libjpeg(plain::noise(size, quality % 7 == 0 ? 1 : 3, random.next()), quality, subsampling);
  }
}

TEST_CASE("a JPEG has libjpeg's bytes with the largest coefficients, the longest runs and flat areas") {
  const Subsampling subsampling = GENERATE(subsamplings());
  const int quality = GENERATE(100, 90, 30);
  cv::Mat3b image = plain::noise({330, 120}, 3) > 127;
  image(cv::Rect(0, 0, 200, 16)) = cv::Vec3b(114, 114, 114);
  image(cv::Rect(0, 16, 330, 16)) = cv::Vec3b(0, 0, 255);
  image(cv::Rect(64, 16, 64, 16)) = cv::Vec3b(255, 255, 0);
  image(31, 255) = cv::Vec3b(0, 90, 255);
  // Each of these blocks is one basis function, so every run of zeros occurs.
  for (int y = 0; y < 64; ++y)
    for (int x = 0; x < 64; ++x) {
      const auto wave = [](int at) { return std::cos((at % 8 + 0.5) * (at >> 3) * CV_PI / 8); };
      image(48 + y, x) = cv::Vec3b::all(cv::saturate_cast<uchar>(128 + 127 * wave(x) * wave(y)));
    }
  check_against_libjpeg(image, quality, subsampling);
}
