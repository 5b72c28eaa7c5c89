#include "dataset/layout/appearance.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <set>
#include <string_view>

#include "augmill/error.hpp"
#include "codec/codec.hpp"
#include "codec/raster.hpp"
#include "dataset/layout/infer.hpp"
#include "image/pixels.hpp"
#include "util/hash.hpp"

namespace augmill {
namespace {

cv::Mat decode_small(const EncodedImage& header) {
  if (header.format != Format::jpeg) return decode_raster(header).samples;
  const int eighths = header.scales != Scales::full && header.stored.area() > 1 << 20 ? 2 : 8;
  const Size size{(header.stored.width * eighths + 7) / 8, (header.stored.height * eighths + 7) / 8};
  PixelBuffer buffer;
  return to_mat(Decoder{}.decode(header, {.scale_num = eighths, .region = whole(size)}, buffer), header.channels);
}

// JPEG leaves noise around the edges of a mask, so there a pixel that is nearly black or white counts as flat too.
void measure_flatness(const cv::Mat& samples, bool is_lossy, Appearance& appearance) {
  constexpr int noise = 16;
  const std::size_t pixel_size = samples.elemSize();
  std::int64_t pixels = 0, flat = 0, black_or_white = 0;
  std::set<std::string_view> values;
  for (const std::size_t y : spread_positions(samples.rows, 256)) {
    const std::string_view row{samples.ptr<char>(static_cast<int>(y)), samples.cols * pixel_size};
    for (std::size_t at = pixel_size; at < row.size(); at += pixel_size, ++pixels) {
      const std::string_view pixel = row.substr(at, pixel_size);
      if (pixel == row.substr(at - pixel_size, pixel_size))
        ++flat;
      else if (values.size() < 3)
        values.insert(pixel);
      const auto is_near = [&](int level) {
        return std::ranges::all_of(pixel, [&](unsigned char sample) { return std::abs(sample - level) < noise; });
      };
      if (is_lossy && (is_near(0) || is_near(255))) ++black_or_white;
    }
  }
  const bool is_black_and_white = 100 * black_or_white > 85 * pixels;
  appearance.is_mask = 100 * flat > 70 * pixels || is_black_and_white;
  appearance.is_binary = values.size() <= 2 || is_black_and_white;
}

cv::Mat1f gray_of(const cv::Mat& samples) {
  cv::Mat channel;
  cv::extractChannel(samples, channel, samples.channels() >= 3 ? 1 : 0);
  channel.convertTo(channel, CV_32F);
  cv::patchNaNs(channel);
  cv::Mat1f gray;
  cv::resize(channel, gray, {128, 128}, 0, 0, cv::INTER_AREA);
  return gray;
}

cv::Mat1f gradient_of(const cv::Mat1f& gray) {
  cv::Mat1f across, down, strength;
  cv::Sobel(gray, across, CV_32F, 1, 0);
  cv::Sobel(gray, down, CV_32F, 0, 1);
  cv::magnitude(across, down, strength);
  return strength(cv::Rect{8, 8, 112, 112});  // An edge filter leaves a frame.
}

cv::Mat1f thumbnail_of(const cv::Mat1f& image) {
  cv::Mat1f thumbnail;
  cv::resize(image, thumbnail, {16, 16}, 0, 0, cv::INTER_AREA);
  const auto mean = static_cast<float>(cv::mean(thumbnail)[0]);
  for (float& value : thumbnail) value -= mean;
  cv::normalize(thumbnail, thumbnail);
  return thumbnail;
}

}  // namespace

std::optional<Appearance> appearance_of(File image) try {
  constexpr std::int64_t most_pixels = 64'000'000;
  const Bytes bytes = image.bytes(4 * most_pixels);
  const EncodedImage header = read_mask_header(bytes);
  if (header.stored.area() > most_pixels) return std::nullopt;
  const cv::Mat samples = decode_small(header);
  const cv::Mat1f gray = gray_of(samples);
  Appearance appearance{.size = header.stored,
                        .hash = hash_of(bytes),
                        .is_deep_gray = samples.channels() == 1 && samples.elemSize() > 1,
                        .thumbnail = thumbnail_of(gray),
                        .edges = thumbnail_of(gradient_of(gray))};
  measure_flatness(samples, header.format == Format::jpeg || header.format == Format::webp, appearance);
  return appearance;
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace augmill
