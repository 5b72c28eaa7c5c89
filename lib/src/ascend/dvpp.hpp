#pragma once

#include "ascend/tensor.hpp"
#include "device/accelerator.hpp"

// DVPP, the chip's fixed-function picture unit: one call for a primitive, but within narrow limits. Each function may
// be called only where the `against` before it finds no obstacle.

namespace augmill::ascend::dvpp {

// jpeg.cpp
Obstacle against(const Source& source);
Tensor decode(AclStream& stream, const Source& source);

Obstacle against(const WriteOptions& options, Shape shape);
ByteView encode(const Tensor& picture, int quality);

// dvpp.cpp
Obstacle against(const Crop& crop, Shape shape);
Tensor crop(const Tensor& picture, const Crop& crop);

Obstacle against(const Pad& pad, Shape shape);
Tensor pad(const Tensor& picture, const Pad& pad);

Obstacle against(const Orient& orient, Shape shape);
Tensor flip(const Tensor& picture, const Orient& orient);

Obstacle against(const Resample& resample, Shape shape);
Tensor resize(const Tensor& picture, const Resample& resample);

Obstacle against(const Warp& warp, Shape shape);
Tensor warp_affine(const Tensor& picture, const Warp& warp);

Obstacle against(const Filter& filter, Shape shape);
Tensor blur(const Tensor& picture, const Filter& filter);

Obstacle against_hue(const HsvShift& shift, Shape shape);
Tensor turn_hue(const Tensor& picture, const HsvShift& shift);

Obstacle against_value(const HsvShift& shift, Shape shape);
Tensor darken(const Tensor& picture, const HsvShift& shift);

Obstacle against(const ChannelMix& mix, Shape shape);
Tensor grayscale(const Tensor& picture, const ChannelMix& mix);

}  // namespace augmill::ascend::dvpp
