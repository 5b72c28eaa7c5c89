#include "image/planes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <opencv2/core.hpp>

#include <cmath>
#include <utility>
#include "augmill/error.hpp"

namespace augmill {
namespace {

constexpr std::array opencv_depths{CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_32F};  // In the order of SampleType.

}  // namespace

Plane make_plane(Size size) {
  if (size.area() > std::numeric_limits<int>::max() - plane_slack)
    throw InputError{fmt::format("too large: {}x{} is over the limit for a deep image", size.width, size.height)};
  const int area = static_cast<int>(size.area());
  return Plane(1, area + plane_slack).colRange(0, area).reshape(1, size.height);
}

double zero_of(SampleType type) {
  if (type == SampleType::i8) return 128;
  return type == SampleType::i16 ? 32768 : 0;
}

int depth_of(SampleType type) { return opencv_depths.at(static_cast<std::size_t>(type)); }

SampleType sample_type_of(int depth) {
  const auto* found = std::ranges::find(opencv_depths, depth);
  if (found == opencv_depths.end()) throw InputError{"unsupported: the samples must be 8-bit, 16-bit or float32"};
  return static_cast<SampleType>(found - opencv_depths.begin());
}

Planes to_planes(const cv::Mat& samples, bool alpha) {
  Planes image{.type = sample_type_of(samples.depth())};
  for (int c = 0; c < samples.channels(); ++c) image.channels.push_back(make_plane({samples.cols, samples.rows}));
  // A band at a time, so that the channels are still in the cache when they are converted.
  const int band_rows = std::max(1, static_cast<int>((std::size_t{1} << 16) / (samples.cols * samples.elemSize())));
  std::vector<cv::Mat> band(samples.channels());
  for (int y = 0; y < samples.rows; y += band_rows) {
    const cv::Range rows{y, std::min(y + band_rows, samples.rows)};
    cv::split(samples.rowRange(rows), band.data());
    for (std::size_t c = 0; c < band.size(); ++c)
      band[c].convertTo(image.channels[c].rowRange(rows), CV_32F, 1, zero_of(image.type));
  }
  if (alpha) {
    image.alpha = image.channels.back();
    image.channels.pop_back();
  }
  return image;
}

Planes with_nodata_as_nan(Planes image, double value) {
  const auto nodata = static_cast<float>(value + zero_of(image.type));
  for (Plane& channel : image.channels)
    channel = map_samples([=](float sample) { return sample == nodata ? std::nanf("") : sample; }, channel);
  image.meaning.nodata = value;
  return image;
}

Planes with_nodata_as_value(Planes image) {
  if (!image.meaning.nodata) return image;
  const auto nodata = static_cast<float>(*std::exchange(image.meaning.nodata, std::nullopt) + zero_of(image.type));
  // A measurement that a step has moved onto the no-data value takes the value beside it.
  const bool rounds = image.type != SampleType::f32;
  const float beside =
      rounds ? nodata + (nodata > 0 ? -1.0F : 1.0F) : std::nextafter(nodata, nodata < 0 ? 0.0F : INFINITY);
  const auto restore = [=](float sample) {
    if (std::isnan(sample)) return nodata;
    return (rounds ? std::nearbyint(sample) : sample) == nodata ? beside : sample;
  };
  for (Plane& channel : image.channels) channel = map_samples(restore, channel);
  return image;
}

cv::Mat to_mat(Planes image) {
  image = with_nodata_as_value(std::move(image));
  std::vector<cv::Mat> stored;
  const auto add = [&](const Plane& plane) {
    plane.convertTo(stored.emplace_back(), depth_of(image.type), 1, -zero_of(image.type));
  };
  std::ranges::for_each(image.channels, add);
  if (!image.alpha.empty()) add(image.alpha);
  if (stored.size() == 1) return stored.front();
  cv::Mat samples;
  cv::merge(stored, samples);
  return samples;
}

}  // namespace augmill
