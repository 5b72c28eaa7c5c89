#include "device/pictures.hpp"

#include <fmt/core.h>

#include "augmill/error.hpp"
#include "cpu/execute.hpp"

namespace augmill {

std::vector<cv::Mat> decode_pictures(std::span<const Source> sources, const Device& /*device*/) {
  Decoder decoder;
  PixelBuffer stored, upright;
  std::vector<cv::Mat> pictures;
  for (const Source& source : sources) {
    try {
      Pixels pixels = decoder.decode(source, {.region = whole(source.stored)}, stored);
      if (source.orientation != 1) pixels = execute(from_exif(source.orientation), pixels, source.channels, upright);
      pictures.push_back(to_mat(pixels, source.channels));
    } catch (const InputError& error) {
      if (sources.size() == 1) throw;
      throw InputError(fmt::format("picture {}: {}", pictures.size(), error.what()));
    }
  }
  return pictures;
}

Bytes encode_picture(const cv::Mat& picture, const WriteOptions& options, const Device& /*device*/) {
  Encoder encoder;
  PixelBuffer buffer;
  const ByteView file = encoder.encode(to_pixels(picture, buffer), picture.channels(), options);
  return {file.begin(), file.end()};
}

}  // namespace augmill
