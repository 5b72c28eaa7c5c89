#include "ascend/dvpp.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "ascend/aclnn.hpp"

namespace augmill::ascend::dvpp {
namespace {

// DVPP's operators have one of two size limits.
constexpr Size small_limit{4096, 8192}, large_limit{32768, 32768};

UnsupportedReason against_sizes(Size limit, Size before, Size after) {
  const auto fits = [&](Size size) {
    return size.width >= 6 && size.height >= 4 && size.width <= limit.width && size.height <= limit.height;
  };
  return fits(before) && fits(after) ? "" : "its size is outside DVPP's limits";
}

UnsupportedReason against_small(Shape shape) { return against_sizes(small_limit, shape.size, shape.size); }

template <class Op, class... Arguments>
Tensor process(const Op Api::* op, const Tensor& image, Shape after, Arguments... arguments) {
  AclStream& stream = *image.stream;
  Tensor output = stream.allocate(dims_of(after), acl::uint8);
  stream.launch(stream.cann().*op, stream.describe(image, acl::nhwc), arguments..., stream.describe(output, acl::nhwc));
  return output;
}

constexpr std::uint32_t bilinear = 0, bicubic = 2;

// DVPP calls our mirror REFLECT, and our reflect SYMMETRIC. It does not wrap.
std::uint32_t padding_mode(FillMode mode) {
  constexpr std::array in_order{FillMode::constant, FillMode::nearest, FillMode::mirror, FillMode::reflect};
  return static_cast<std::uint32_t>(std::ranges::find(in_order, mode) - in_order.begin());
}

const aclFloatArray* fill_of(AclStream& stream, const Border& border) {
  return stream.floats({border.value.begin(), border.value.end()});
}

// The sigma of which `taps` are the samples, if DVPP has a kernel of that length.
std::optional<float> sigma_of(const std::vector<double>& taps) {
  if (taps.size() == 1) return 1;
  if (taps.size() > 5) return std::nullopt;
  const std::size_t middle = taps.size() / 2;
  const double sigma = std::sqrt(-0.5 / std::log(taps[middle + 1] / taps[middle]));
  const auto close = [](double a, double b) { return std::abs(a - b) < 1e-6; };
  if (!std::isnormal(sigma) || !std::ranges::equal(taps, gaussian_taps(sigma, static_cast<int>(taps.size())), close)) {
    return std::nullopt;
  }
  return static_cast<float>(sigma);
}

}  // namespace

UnsupportedReason against(const Crop& crop, Shape shape) {
  return against_sizes(large_limit, shape.size, crop.rect.size());
}

Tensor crop(const Tensor& image, const Crop& crop) {
  const Rect& rect = crop.rect;
  return process(&Api::crop, image, shape_after(crop, shape_of(image)), rect.y, rect.x, rect.height, rect.width);
}

UnsupportedReason against(const Pad& pad, Shape shape) {
  const int across = std::max(pad.left, pad.right), down = std::max(pad.top, pad.bottom);
  const bool reflects = pad.border.mode == FillMode::mirror || pad.border.mode == FillMode::reflect;
  if (pad.border.mode == FillMode::wrap) return "DVPP does not wrap";
  if (std::max(across, down) > 2047 || (reflects && (across >= shape.size.width || down >= shape.size.height))) {
    return "the margin is too wide for DVPP";
  }
  return against_sizes(large_limit, shape.size, shape_after(pad, shape).size);
}

Tensor pad(const Tensor& image, const Pad& pad) {
  AclStream& stream = *image.stream;
  return process(&Api::pad, image, shape_after(pad, shape_of(image)),
                 stream.ints({pad.left, pad.top, pad.right, pad.bottom}), padding_mode(pad.border.mode),
                 fill_of(stream, pad.border));
}

UnsupportedReason against(const Orient& orient, Shape shape) {
  return orient.transpose ? "DVPP does not transpose" : against_small(shape);
}

Tensor flip(const Tensor& image, const Orient& orient) {
  const Shape shape = shape_of(image);
  const Tensor across = orient.flip_x ? process(&Api::flip_x, image, shape) : image;
  return orient.flip_y ? process(&Api::flip_y, across, shape) : across;
}

UnsupportedReason against(const Resample& resample, Shape shape) {
  const auto [width, height] = shape.size;
  // Antialiasing changes nothing in a bilinear enlargement.
  const bool enlarges = resample.size.width >= width && resample.size.height >= height;
  const bool plain = resample.kernel == Interpolation::bilinear
                         ? enlarges || !resample.antialias
                         : resample.kernel == Interpolation::bicubic && !resample.antialias;
  if (!plain || resample.source != to_box(whole(shape.size))) return "DVPP has no such kernel";
  if (resample.size.width > 4096 && (width <= 128 || height <= 16)) return "the enlargement is too great for DVPP";
  return against_sizes(large_limit, shape.size, resample.size);
}

Tensor resize(const Tensor& image, const Resample& resample) {
  return process(&Api::resize, image, shape_after(resample, shape_of(image)),
                 resample.kernel == Interpolation::bicubic ? bicubic : bilinear);
}

UnsupportedReason against(const Warp& warp, Shape shape) {
  const auto* map = std::get_if<Homography>(&warp.output_to_input);
  const auto forward = map != nullptr && map->is_affine() ? map->inverse() : std::nullopt;
  if (!forward || warp.size != shape.size) return "DVPP has no such map";
  if (!aclnn::stays_near(*map, warp.size) || !aclnn::stays_near(*forward, warp.size)) return "it reads too far";
  if (warp.border.mode != FillMode::constant && warp.border.mode != FillMode::nearest) return "DVPP has no such fill";
  return against_sizes(large_limit, shape.size, warp.size);
}

// The matrix takes the input to the output, with pixel centres on whole numbers.
Tensor warp_affine(const Tensor& image, const Warp& warp) {
  AclStream& stream = *image.stream;
  const Homography forward = to_index_grid(std::get<Homography>(warp.output_to_input).inverse().value());
  std::vector<float> matrix;
  for (const double entry : std::span{forward.m}.first(6)) matrix.push_back(static_cast<float>(entry / forward.m[8]));
  return process(&Api::warp_affine, image, shape_of(image), stream.floats(matrix), bilinear,
                 padding_mode(warp.border.mode), fill_of(stream, warp.border));
}

UnsupportedReason against(const SeparableFilter& filter, Shape shape) {
  if (!sigma_of(filter.x) || !sigma_of(filter.y)) return "DVPP has no such kernel";
  if (filter.border.mode != FillMode::mirror && filter.border != Border{}) return "DVPP has no such fill";
  return against_small(shape);
}

Tensor blur(const Tensor& image, const SeparableFilter& filter) {
  AclStream& stream = *image.stream;
  return process(&Api::gaussian_blur, image, shape_of(image), stream.ints({std::ssize(filter.x), std::ssize(filter.y)}),
                 stream.floats({sigma_of(filter.x).value(), sigma_of(filter.y).value()}),
                 padding_mode(filter.border.mode));
}

UnsupportedReason against_hue(const HsvShift& shift, Shape shape) {
  const bool only_hue = shift == HsvShift{.hue_degrees = shift.hue_degrees} && shape.channels == 3;
  return only_hue ? against_small(shape) : "it does more than turn the hue";
}

Tensor turn_hue(const Tensor& image, const HsvShift& shift) {
  const auto turns = static_cast<float>(std::remainder(shift.hue_degrees / 360, 1));
  return process(&Api::adjust_hue, image, shape_of(image), turns);
}

// Scaling each channel scales the value, until one of them clips.
UnsupportedReason against_value(const HsvShift& shift, Shape shape) {
  const bool only_darker = shift == HsvShift{.value = shift.value} && shift.value >= 0 && shift.value <= 1;
  return only_darker ? against_small(shape) : "it does more than lower the value";
}

Tensor darken(const Tensor& image, const HsvShift& shift) {
  return process(&Api::adjust_brightness, image, shape_of(image), static_cast<float>(shift.value));
}

UnsupportedReason against(const ChannelMix& mix, Shape shape) {
  return std::ranges::count(mix.rows, gray_weights) == 3 && shape.channels == 3 ? against_small(shape)
                                                                                : "it is not colour to gray";
}

Tensor grayscale(const Tensor& image, const ChannelMix& mix) {
  return process(&Api::grayscale, image, {shape_of(image).size, mix.channels}, mix.channels);
}

}  // namespace augmill::ascend::dvpp
