#include <algorithm>
#include <limits>
#include <map>
#include <opencv2/imgproc.hpp>

#include "codec/codec.hpp"
#include "cpu/effects.hpp"
#include "cpu/kernels/color.hpp"
#include "cpu/kernels/intensity.hpp"

namespace augmill::cpu {

void apply_effect(const Convolve& effect, const Canvas& canvas) {
  const int x_radius = effect.size.width / 2, y_radius = effect.size.height / 2;
  PixelBuffer memory;
  const Pixels source = padded({x_radius, y_radius, x_radius, y_radius, {FillMode::mirror}}, canvas.in, memory);

  std::map<float, std::vector<std::ptrdiff_t>> by_weight;
  for (int tap = 0; const double weight : effect.weights) {
    const std::ptrdiff_t offset = source.at(tap % effect.size.width, tap / effect.size.width) - source.data;
    if (weight != 0) by_weight[static_cast<float>(weight)].push_back(offset);
    ++tap;
  }
  std::vector<kernels::TapGroup> groups;
  for (const auto& [weight, offsets] : by_weight)
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (i % kernels::TapGroup::most_taps == 0) groups.push_back({weight, {}});
      groups.back().offsets.push_back(offsets[i]);
    }

  for (int y = 0; y < canvas.out.size.height; ++y)
    kernels::convolve_row(groups, source.row(y), canvas.out.size.width, canvas.out.row(y));
}

void apply_effect(const Median& effect, const Canvas& canvas) {
  // OpenCV sorts small squares quickly, and its histograms cost the same at any size. Between them, counting wins.
  if (effect.size <= 5) {
    cv::medianBlur(canvas.in.mat(), canvas.out.mat(), effect.size);
  } else if (effect.size <= kernels::largest_median) {
    const int radius = effect.size / 2;
    PixelBuffer memory;
    const Pixels source = padded({radius, radius, radius, radius, {FillMode::nearest}}, canvas.in, memory);
    for (int y = 0; y < canvas.out.size.height; ++y)
      kernels::median_row(source.row(y), source.stride, effect.size, canvas.out.size.width, canvas.out.row(y));
  } else {
    cv::Mat filtered;
    cv::medianBlur(to_mat(canvas.in, canvas.channels), filtered, effect.size);
    copy_to_pixels(filtered, canvas.out);
  }
}

void apply_effect(const JpegLoss& effect, const Canvas& canvas) {
  Encoder encoder;
  const ByteView file =
      encoder.encode(ImageView{canvas.in, canvas.channels}, {.format = OutputFormat::jpeg, .quality = effect.quality});
  const EncodedImage source = read_header(file, {}, std::numeric_limits<std::int64_t>::max());
  PixelBuffer memory;
  Decoder{}.decode(source, {.region = whole(source.stored)}, memory).mat().copyTo(canvas.out.mat());
}

}  // namespace augmill::cpu
