#include <opencv2/core.hpp>

#include "augmill/error.hpp"
#include "augmill/jpeg.hpp"
#include "catch.hpp"
#include "plain_libjpeg.hpp"

using namespace augmill;

TEST_CASE("encode_jpeg writes the bytes that libjpeg does") {
  const int channels = GENERATE(1, 3);
  const int quality = GENERATE(1, 75, 100);
  const auto [subsampling, luma] = GENERATE(std::pair{Subsampling::s420, 0x22}, std::pair{Subsampling::s422, 0x21},
                                            std::pair{Subsampling::s444, 0x11});
  // A view with gaps between its rows, and large enough for the output to outgrow its first buffer.
  const cv::Mat image = plain::noise({320, 300}, channels)(cv::Rect(3, 2, 301, 297));
  const plain::Coding coding{.sampling = {channels == 1 ? 0x11 : luma, 0x11, 0x11}, .quality = quality};
  const bool equal = encode_jpeg(image, {quality, subsampling}) == plain::encode(image, coding);
  CHECK(equal);
}

TEST_CASE("encode_jpeg refuses what a JPEG cannot hold") {
  CHECK_THROWS_AS(encode_jpeg(cv::Mat()), UsageError);
  CHECK_THROWS_WITH(encode_jpeg(cv::Mat(2, 2, CV_32FC3)), "encode_jpeg: expected CV_8UC1 or CV_8UC3, got CV_32FC3");
  CHECK_THROWS_AS(encode_jpeg(plain::noise({2, 2}, 4)), UsageError);
  CHECK_THROWS_AS(encode_jpeg(plain::noise({2, 2}, 3), {.quality = 0}), UsageError);
  CHECK_THROWS_AS(encode_jpeg(plain::noise({2, 2}, 3), {.quality = 101}), UsageError);
  CHECK(decode_jpeg(encode_jpeg(plain::noise({65'500, 1}, 1))).cols == 65'500);
  CHECK_THROWS_AS(encode_jpeg(plain::noise({65'501, 1}, 1)), InputError);
}

TEST_CASE("decode_jpeg follows the read mode") {
  const int stored = GENERATE(1, 3);
  const Bytes file = plain::encode(plain::noise({33, 21}, stored));
  CHECK(plain::same(decode_jpeg(file), plain::decode(file, stored)));
  CHECK(plain::same(decode_jpeg(file, {.mode = ReadMode::rgb}), plain::decode(file, 3)));
  CHECK(plain::same(decode_jpeg(file, {.mode = ReadMode::gray}), plain::decode(file, 1)));
}

TEST_CASE("decode_jpeg turns an image upright, unless told not to") {
  Bytes file = plain::encode(plain::noise({33, 21}, 3));
  const cv::Mat stored = plain::decode(file);
  constexpr std::string_view orientation_6{
      "\xFF\xE1\0\x1E"
      "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0",
      32};
  file.insert(file.begin() + 2, orientation_6.begin(), orientation_6.end());
  cv::Mat upright;
  cv::rotate(stored, upright, cv::ROTATE_90_CLOCKWISE);
  CHECK(plain::same(decode_jpeg(file), upright));
  CHECK(plain::same(decode_jpeg(file, {.exif_orientation = false}), stored));
}

TEST_CASE("decode_jpeg takes a list, and says which image failed") {
  std::vector<Bytes> files{plain::encode(plain::noise({33, 21}, 3)), plain::encode(plain::noise({50, 60}, 1))};
  const std::vector<cv::Mat> images = decode_jpeg(files);
  REQUIRE(images.size() == 2);
  CHECK(plain::same(images[0], plain::decode(files[0], 3)));
  CHECK(plain::same(images[1], plain::decode(files[1], 1)));
  CHECK(decode_jpeg(std::vector<Bytes>{}).empty());

  const std::string cut = "truncated: the JPEG's data ends before its last pixel";
  files[1].resize(files[1].size() / 2);
  CHECK_THROWS_WITH(decode_jpeg(files), "picture 1: " + cut);
  CHECK_THROWS_WITH(decode_jpeg(std::vector<Bytes>{files[1]}), "picture 0: " + cut);
  files[1].clear();
  CHECK_THROWS_WITH(decode_jpeg(files), "picture 1: empty: the file has no bytes");
}
