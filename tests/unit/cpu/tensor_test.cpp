#include <algorithm>
#include <iterator>

#include "catch.hpp"
#include "image/image.hpp"
#include "images.hpp"
#include "targets.hpp"
#include "util/bytes.hpp"

using namespace augmill;

namespace {

// The definition, one element at a time.
Bytes tensor_by_formula(const cv::Mat& image, const WriteOptions& options) {
  const int channels = image.channels(), area = image.rows * image.cols;
  const bool last = options.layout == ArrayLayout::channels_last;
  Bytes bytes;
  for (int element = 0; element < area * channels; ++element) {
    const int pixel = last ? element / channels : element % area, channel = last ? element % channels : element / area;
    const std::uint8_t sample = image.ptr(pixel / image.cols, pixel % image.cols)[channel];
    const float value = (static_cast<float>(sample) / 255 - static_cast<float>(options.mean[channel])) /
                        static_cast<float>(options.std[0]);
    if (options.dtype == ArrayType::uint8)
      bytes.push_back(sample);
    else
      std::copy_n(reinterpret_cast<const std::uint8_t*>(&value), sizeof value, std::back_inserter(bytes));
  }
  return bytes;
}

}  // namespace

TEST_CASE("write_tensor gives the bits of its formula on every target, and writes nothing past the array") {
  const int width = GENERATE(1, 33, 64, 256), channels = GENERATE(1, 3);
  WriteOptions options{.layout = GENERATE(ArrayLayout::channels_last, ArrayLayout::channels_first),
                       .dtype = GENERATE(ArrayType::uint8, ArrayType::float32),
                       .mean = {0, 0.456, 0.406},
                       .std = {0.229}};
  options.mean.resize(channels);
  cv::Mat whole_image = noise_image({width + 2, 3}, CV_8UC(channels));
  for (int x = 0; x < width; ++x) *whole_image.ptr(0, x + 1) = static_cast<std::uint8_t>(x);  // Every value.
  Bytes expected = tensor_by_formula(whole_image.colRange(1, width + 1), options);
  expected.resize(expected.size() + 256, 7);

  PixelBuffer buffer;
  const Image image = Image{ImageView{to_pixels(whole_image, buffer), channels}}.crop({1, 0, width, 3});
  const auto check = [&](const Image& source) {
    Bytes written(tensor_shape(source.shape(), options).bytes() + 256, 7);
    write_tensor(source, options, written.data());
    REQUIRE((written == expected));
  };
  for_each_target([&] { check(image); });
  check(image.planes());
}
