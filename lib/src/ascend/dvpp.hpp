#pragma once

#include "ascend/tensor.hpp"
#include "device/accelerator.hpp"

// DVPP, the chip's fixed-function image unit: one call for a primitive, but within narrow limits. Each function may
// be called only where the `against` before it finds no unsupported.

namespace augmill::ascend::dvpp {

// jpeg.cpp
UnsupportedReason against(const EncodedImage& source);
Tensor decode(AclStream& stream, const EncodedImage& source);

UnsupportedReason against(const WriteOptions& options, Shape shape);
ByteView encode(const Tensor& image, int quality);

// dvpp.cpp
UnsupportedReason against(const Crop& crop, Shape shape);
Tensor crop(const Tensor& image, const Crop& crop);

UnsupportedReason against(const Pad& pad, Shape shape);
Tensor pad(const Tensor& image, const Pad& pad);

UnsupportedReason against(const Orient& orient, Shape shape);
Tensor flip(const Tensor& image, const Orient& orient);

UnsupportedReason against(const Resample& resample, Shape shape);
Tensor resize(const Tensor& image, const Resample& resample);

UnsupportedReason against(const Warp& warp, Shape shape);
Tensor warp_affine(const Tensor& image, const Warp& warp);

UnsupportedReason against(const SeparableFilter& filter, Shape shape);
Tensor blur(const Tensor& image, const SeparableFilter& filter);

UnsupportedReason against_hue(const HsvShift& shift, Shape shape);
Tensor turn_hue(const Tensor& image, const HsvShift& shift);

UnsupportedReason against_value(const HsvShift& shift, Shape shape);
Tensor darken(const Tensor& image, const HsvShift& shift);

UnsupportedReason against(const ChannelMix& mix, Shape shape);
Tensor grayscale(const Tensor& image, const ChannelMix& mix);

}  // namespace augmill::ascend::dvpp
