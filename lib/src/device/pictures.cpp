#include "device/pictures.hpp"

#include <fmt/core.h>

#include "cpu/execute.hpp"
#include "device/driver.hpp"

namespace augmill {
namespace {

template <class Decode>
std::vector<cv::Mat> decode_each(std::span<const Source> sources, const Decode& decode) {
  std::vector<cv::Mat> pictures;
  try {
    for (const Source& source : sources) pictures.push_back(decode(source));
  } catch (const InputError& error) {
    if (sources.size() == 1) throw;
    throw InputError(fmt::format("picture {}: {}", pictures.size(), error.what()));
  }
  return pictures;
}

Bytes owned(ByteView file) { return {file.begin(), file.end()}; }

}  // namespace

std::vector<cv::Mat> decode_pictures(std::span<const Source> sources, const Device& device) {
  if (device.backend() != nullptr) {
    Driver driver{device, 0};
    return decode_each(sources, [&](const Source& source) { return driver.decode(source); });
  }
  PixelBuffer stored, upright;
  return decode_each(sources, [&](const Source& source) {
    Pixels pixels = Decoder{}.decode(source, {.region = whole(source.stored)}, stored);
    if (source.orientation != 1) pixels = execute(from_exif(source.orientation), pixels, source.channels, upright);
    return to_mat(pixels, source.channels);
  });
}

Bytes encode_picture(const cv::Mat& picture, const WriteOptions& options, const Device& device) {
  if (device.backend() != nullptr) return owned(Driver{device, 0}.encode(picture, options));
  PixelBuffer buffer;
  return owned(Encoder{}.encode(to_pixels(picture, buffer), picture.channels(), options));
}

}  // namespace augmill
