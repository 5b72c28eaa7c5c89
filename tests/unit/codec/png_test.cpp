#include <png.h>
#include <zlib.h>

#include <opencv2/imgproc.hpp>

#include "augmill/error.hpp"
#include "catch.hpp"
#include "codec/codec.hpp"
#include "plain_libjpeg.hpp"
#include "targets.hpp"

using namespace augmill;

namespace {

cv::Mat read_with_libpng(ByteView file, int channels) {
  png_image png{.version = PNG_IMAGE_VERSION};
  REQUIRE(png_image_begin_read_from_memory(&png, file.data(), file.size()) != 0);
  png.format = channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  cv::Mat image(static_cast<int>(png.height), static_cast<int>(png.width), CV_8UC(channels));
  REQUIRE(png_image_finish_read(&png, nullptr, image.data, 0, nullptr) != 0);
  CHECK(png.warning_or_error == 0);
  return image;
}

Bytes write_with_libpng(const cv::Mat& image, int filter) {
  Bytes file;
  png_struct* png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_info* info = png_create_info_struct(png);
  const auto append = [](png_struct* writer, png_byte* bytes, std::size_t count) {
    std::copy_n(bytes, count, std::back_inserter(*static_cast<Bytes*>(png_get_io_ptr(writer))));
  };
  png_set_write_fn(png, &file, append, nullptr);
  png_set_IHDR(png, info, image.cols, image.rows, 8, std::array{0, 4, 2, 6}[image.channels() - 1], 0, 0, 0);
  png_set_filter(png, 0, filter);
  png_set_compression_strategy(png, Z_RLE);
  png_write_info(png, info);
  for (int y = 0; y < image.rows; ++y) png_write_row(png, image.ptr(y));
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

Bytes png_of(const cv::Mat& image) {
  PixelBuffer buffer;
  Encoder encoder;
  const ByteView file = encoder.encode(ImageView{to_pixels(image, buffer), image.channels()}, {OutputFormat::png});
  return {file.begin(), file.end()};
}

cv::Mat rgb_of(const Bytes& file) {
  PixelBuffer buffer;
  const EncodedImage source = read_header(file, {.mode = ReadMode::rgb});
  return to_mat(Decoder{}.decode(source, {.region = whole(source.stored)}, buffer), 3);
}

}  // namespace

TEST_CASE("libpng reads back the pixels of a PNG, whose bytes are the same on every target") {
  cv::RNG random(1);
  for (int round = 0; round < 40; ++round) {
    const int side = round < 10 ? 5 : round < 36 ? 120 : 600, channels = round % 3 == 0 ? 1 : 3;
    cv::Mat image =
        plain::noise({random.uniform(side / 2 - 1, side), random.uniform(side / 2 - 1, side)}, channels, random.next());
    if (round % 4 == 1) image = cv::Scalar::all(round - 1);
    if (round % 4 == 2) image = image > 253;             // Runs of every length.
    if (round % 4 == 3) cv::blur(image, image, {9, 9});  // Some literals are too rare for their codes to fit.
    CAPTURE(round);
    const Bytes file = png_of(image);
    REQUIRE(plain::same(read_with_libpng(file, channels), image));
    for_each_target([&] { REQUIRE((png_of(image) == file)); });
  }
}

TEST_CASE("a PNG is at most a tenth larger than zlib makes it") {
  cv::Mat image = plain::noise({400, 300}, 3);
  SECTION("smooth") { cv::blur(image, image, {5, 5}); }
  SECTION("drawn") {
    image = cv::Scalar::all(255);
    for (int i = 1; i < 9; ++i)
      cv::circle(image, {45 * i, 30 * i}, 12 * i, cv::Scalar(30 * i, 0, 99), i % 2 == 0 ? -1 : 2);
  }
  CHECK(10 * png_of(image).size() <= 11 * write_with_libpng(image, PNG_FILTER_PAETH).size());
}

TEST_CASE("every filter of every 8-bit colour type is undone") {
  const int filter = GENERATE(PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVG, PNG_FILTER_PAETH);
  const int channels = GENERATE(1, 2, 3, 4);
  cv::Mat image = plain::noise({67, 40}, channels);
  image.rowRange(0, 20) /= 64;  // Paeth's ties.
  cv::Mat3b expected(image.size());
  for (int i = 0; i < static_cast<int>(image.total()); ++i) {
    const uchar* const pixel = image.data + i * channels;
    const double alpha = channels % 2 == 0 ? pixel[channels - 1] / 255.0 : 1;
    for (int c = 0; c < 3; ++c)
      expected(i)[c] = cv::saturate_cast<uchar>(255 - alpha * (255 - pixel[channels > 2 ? c : 0]));
  }
  const Bytes file = write_with_libpng(image, filter);
  CAPTURE(filter, channels);
  for_each_target([&] { REQUIRE(plain::same(rgb_of(file), expected)); });
}

TEST_CASE("a changed or missing byte of a PNG's header or pixels is noticed") {
  const Bytes intact = write_with_libpng(plain::noise({9, 7}, 3), PNG_FILTER_PAETH);
  for (std::size_t at = 24; at < intact.size() - 12; ++at) {
    Bytes file = intact;
    file[at] ^= 2;
    CAPTURE(at);
    REQUIRE_THROWS_AS(rgb_of(file), InputError);
    REQUIRE_THROWS_AS(rgb_of({intact.begin(), intact.begin() + static_cast<int>(at)}), InputError);
  }
}
