#include "device/whole_images.hpp"

#include <fmt/core.h>

#include "cpu/execute.hpp"
#include "device/driver.hpp"

namespace augmill {
namespace {

template <class Decode>
std::vector<cv::Mat> decode_each(std::span<const EncodedImage> sources, const Decode& decode) {
  std::vector<cv::Mat> images;
  try {
    for (const EncodedImage& source : sources) images.push_back(decode(source));
  } catch (const InputError& error) {
    if (sources.size() == 1) throw;
    throw InputError(fmt::format("picture {}: {}", images.size(), error.what()));
  }
  return images;
}

Bytes owned(ByteView file) { return {file.begin(), file.end()}; }

}  // namespace

std::vector<cv::Mat> decode_images(std::span<const EncodedImage> sources, const Device& device) {
  if (device.backend() != nullptr) {
    Driver driver{device, 0};
    return decode_each(sources, [&](const EncodedImage& source) { return driver.decode(source); });
  }
  PixelBuffer stored, oriented;
  return decode_each(sources, [&](const EncodedImage& source) {
    Pixels pixels = Decoder{}.decode(source, {.region = whole(source.stored)}, stored);
    if (source.orientation != 1) pixels = execute(from_exif(source.orientation), pixels, source.channels, oriented);
    return to_mat(pixels, source.channels);
  });
}

Bytes encode_image(const cv::Mat& image, const WriteOptions& options, const Device& device) {
  if (device.backend() != nullptr) return owned(Driver{device, 0}.encode(image, options));
  PixelBuffer buffer;
  return owned(Encoder{}.encode(ImageView{to_pixels(image, buffer), image.channels()}, options));
}

}  // namespace augmill
