#include "augmill/jpeg.hpp"

#include <fmt/core.h>

#include <array>

#include <opencv2/core/check.hpp>

#include "augmill/error.hpp"
#include "codec/codec.hpp"
#include "device/whole_images.hpp"

namespace augmill {
namespace {

EncodedImage jpeg_source(ByteView bytes, const ReadOptions& options) {
  const EncodedImage source = read_header(bytes, options);
  if (source.format == Format::jpeg) return source;
  constexpr std::array names{"JPEG", "PNG", "WebP", "TIFF", "BMP", ".npy"};
  throw InputError(
      fmt::format("unsupported: the file is a {}, not a JPEG", names.at(static_cast<std::size_t>(source.format))));
}

}  // namespace

cv::Mat decode_jpeg(ByteView bytes, const ReadOptions& options, const Device& device) {
  const EncodedImage source = jpeg_source(bytes, options);
  return decode_images({&source, 1}, device).front();
}

std::vector<cv::Mat> decode_jpeg(std::span<const ByteView> files, const ReadOptions& options, const Device& device) {
  std::vector<EncodedImage> sources;
  try {
    for (const ByteView bytes : files) sources.push_back(jpeg_source(bytes, options));
    if (sources.size() == 1) return decode_images(sources, device);  // It numbers its errors only among several.
  } catch (const InputError& error) {
    throw InputError(fmt::format("picture {}: {}", files.size() == 1 ? 0 : sources.size(), error.what()));
  }
  return decode_images(sources, device);
}

std::vector<cv::Mat> decode_jpeg(std::span<const Bytes> files, const ReadOptions& options, const Device& device) {
  return decode_jpeg(std::vector<ByteView>(files.begin(), files.end()), options, device);
}

Bytes encode_jpeg(const cv::Mat& image, const JpegOptions& options, const Device& device) {
  if (image.empty() || image.dims != 2) throw UsageError("encode_jpeg: the image is empty, or not two-dimensional");
  if (image.type() != CV_8UC1 && image.type() != CV_8UC3) {
    throw UsageError(fmt::format("encode_jpeg: expected CV_8UC1 or CV_8UC3, got {}", cv::typeToString(image.type())));
  }
  if (options.quality < 1 || options.quality > 100) {
    throw UsageError(fmt::format("encode_jpeg: expected a quality of 1 to 100, got {}", options.quality));
  }
  return encode_image(image, {OutputFormat::jpeg, options.quality, options.subsampling}, device);
}

}  // namespace augmill
