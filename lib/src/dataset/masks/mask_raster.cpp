#include "dataset/masks/mask_raster.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "augmill/error.hpp"

namespace augmill {
namespace {

// Such a palette only says that the indexes are grays, in a format that has no other way to.
bool is_gray_ramp(const std::vector<Color>& palette) {
  return std::ranges::all_of(
      palette, [&](const Color& color) { return std::ranges::count(color, &color - palette.data()) == 3; });
}

Bytes big_endian_labels(const cv::Mat& samples) {
  cv::Mat1w labels;
  cv::Mat again;
  samples.reshape(1).convertTo(labels, CV_16U);
  labels.convertTo(again, samples.depth());
  if (cv::countNonZero(again == samples.reshape(1)) != static_cast<int>(labels.total()))
    throw InputError{"unsupported: the values of a mask must be whole numbers from 0 to 65535"};
  Bytes bytes;
  bytes.reserve(2 * labels.total());
  for (const std::uint16_t label : labels) {
    bytes.push_back(static_cast<std::uint8_t>(label >> 8));
    bytes.push_back(static_cast<std::uint8_t>(label));
  }
  return bytes;
}

}  // namespace

Mask mask_of(Raster raster) {
  const cv::Mat& samples = raster.samples;
  Mask mask{.size = {samples.cols, samples.rows}, .channels = samples.channels()};
  if (samples.depth() != CV_8U) {
    mask.depth = 16;
    mask.samples = big_endian_labels(samples);
    return mask;
  }
  mask.samples.assign(samples.datastart, samples.dataend);
  if (!is_gray_ramp(raster.palette)) mask.palette = std::move(raster.palette);
  if (raster.packed_bits > 0) mask.depth = raster.packed_bits;
  return mask;
}

}  // namespace augmill
