#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include <optional>
#include "plan/geometry.hpp"

// A deep image is a plane of floats for each channel. A float holds every 16-bit sample exactly, so one set of kernels
// serves all types. Samples keep their own units, with signed integers raised so that black is 0. Integers stay within
// their range, but are rounded only at the end.

namespace augmill {

// Shares its memory with its copies, and is never changed once it is filled.
using Plane = cv::Mat1f;

// Two samples, in the units of a plane.
struct SampleRange {
  double low = 0, high = 0;
};

// What the samples of a deep image mean, beyond their type.
struct SampleMeaning {
  bool alpha_is_data = false;        // The alpha plane is a band of measurements, and weighs no colours.
  std::optional<double> nodata;      // The file's value for no measurement. The planes hold NaN in its place.
  std::optional<SampleRange> range;  // What a recipe's 0 and 255 stand for, under IntensityRange::image.
};

struct Planes {
  SampleType type = SampleType::u8;
  std::vector<Plane> channels;
  Plane alpha;  // Empty if there is none. The channels are not premultiplied.
  SampleMeaning meaning{};

  [[nodiscard]] Size size() const { return {channels.front().cols, channels.front().rows}; }
  [[nodiscard]] Shape shape() const {
    return {size(), static_cast<int>(channels.size()), type, !alpha.empty(), meaning.nodata.has_value()};
  }
  [[nodiscard]] bool has_transparency() const { return !alpha.empty() && !meaning.alpha_is_data; }
};

// Kernels run past the end of a row by less than this many samples, as they do in a PixelBuffer.
inline constexpr int plane_slack = 32;

// Not yet filled. Throws InputError if its samples cannot be counted in 32 bits, as the kernels do.
Plane make_plane(Size size);

// A plane of `formula(sample, ...)`, taken of the samples in the same place of each of the planes.
template <class Formula, class... More>
Plane map_samples(const Formula& formula, const Plane& first, const More&... more) {
  Plane out = make_plane({first.cols, first.rows});
  for (int y = 0; y < out.rows; ++y)
    [&](float* to, const auto*... from) {
      for (int x = 0, width = out.cols; x < width; ++x) to[x] = static_cast<float>(formula(from[x]...));
    }(out[y], first[y], more[y]...);
  return out;
}

// What a plane holds for the sample 0 of a type.
double zero_of(SampleType type);

// OpenCV's name for a type, and back. The second throws InputError for a depth that has no type.
int depth_of(SampleType type);
SampleType sample_type_of(int depth);

// Puts NaN in place of the samples that equal `value`, which is in the file's units; and puts the value back.
Planes with_nodata_as_nan(Planes image, double value);
Planes with_nodata_as_value(Planes image);

// From interleaved samples, and back. Alpha is the last channel.
Planes to_planes(const cv::Mat& samples, bool alpha);
cv::Mat to_mat(Planes image);

}  // namespace augmill
