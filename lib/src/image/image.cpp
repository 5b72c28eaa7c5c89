#include "image/image.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>
#include <utility>
#include <vector>

#include "augmill/error.hpp"
#include "image/kernels/tensor.hpp"
#include "plan/samples.hpp"

namespace augmill {
namespace {

kernels::Normalization normalization_of(const WriteOptions& options, std::size_t channel) {
  const auto entry = [&](const std::vector<double>& values, float absent) {
    return values.empty() ? absent : static_cast<float>(values[channel % values.size()]);
  };
  return {entry(options.mean, 0), entry(options.std, 1)};
}

void write_planes(Planes image, const WriteOptions& options, const TensorShape& tensor, std::uint8_t* out) {
  if (!image.alpha.empty()) image.channels.push_back(std::exchange(image.alpha, {}));
  if (options.dtype == ArrayType::float32) {
    const auto white = static_cast<float>(range_of(std::exchange(image.type, SampleType::f32)));
    for (std::size_t index = 0; Plane & channel : image.channels) {
      const kernels::Normalization by = normalization_of(options, index++);
      channel = map_samples([=](float sample) { return (sample / white - by.mean) / by.deviation; }, channel);
    }
  }
  const auto [width, height] = image.size();
  const int channels = static_cast<int>(image.channels.size());
  if (options.layout == ArrayLayout::channels_last && channels > 1) {
    to_mat(image).copyTo(cv::Mat(height, width, CV_MAKETYPE(tensor.depth, channels), out));
    return;
  }
  for (const Plane& channel : image.channels) {
    channel.convertTo(cv::Mat(height, width, tensor.depth, out), tensor.depth, 1, -zero_of(image.type));
    out += tensor.bytes() / channels;
  }
}

}  // namespace

Shape Image::shape() const {
  return is_view() ? Shape{view().pixels.size, view().channels} : std::get<Planes>(data_).shape();
}

Image Image::crop(Rect rect) const {
  if (is_view()) return {{view().pixels.crop(rect), view().channels}, owner_};
  Planes part = planes();
  const cv::Rect area{rect.x, rect.y, rect.width, rect.height};
  for (Plane& channel : part.channels) channel = channel(area);
  if (!part.alpha.empty()) part.alpha = part.alpha(area);
  return part;
}

Planes Image::planes() const { return is_view() ? to_planes(to_mat(), false) : std::get<Planes>(data_); }

ImageView Image::as_view(PixelBuffer& buffer) const {
  return is_view() ? view() : ImageView{to_pixels(to_mat(), buffer), shape().channels};
}

cv::Mat Image::to_mat() const {
  return is_view() ? augmill::to_mat(view().pixels, view().channels) : augmill::to_mat(std::get<Planes>(data_));
}

TensorShape tensor_shape(Shape shape, const WriteOptions& options) {
  const int channels = shape.planes();
  const bool is_float = options.dtype == ArrayType::float32;
  for (const auto& [key, count] : {std::pair{"mean", std::ssize(options.mean)}, {"std", std::ssize(options.std)}})
    if (is_float && count > 1 && count != channels)
      throw InputError{fmt::format(
          "output.{} has {} values, but the image has {} channel{}; give one value per channel, or set input.mode", key,
          count, channels, channels == 1 ? "" : "s")};
  const auto [width, height] = shape.size;
  return {options.layout == ArrayLayout::channels_last ? std::array{height, width, channels}
                                                       : std::array{channels, height, width},
          is_float ? CV_32F : depth_of(shape.type)};
}

void write_tensor(const Image& image, const WriteOptions& options, std::uint8_t* out) {
  const TensorShape tensor = tensor_shape(image.shape(), options);
  if (!image.is_view()) {
    write_planes(with_nodata_as_value(image.planes()), options, tensor, out);
    return;
  }
  const bool interleaved = options.layout == ArrayLayout::channels_last;
  if (options.dtype == ArrayType::float32)
    kernels::write_floats(image.view(), interleaved,
                          {normalization_of(options, 0), normalization_of(options, 1), normalization_of(options, 2)},
                          reinterpret_cast<float*>(out));
  else
    kernels::write_bytes(image.view(), interleaved, out);
}

}  // namespace augmill
