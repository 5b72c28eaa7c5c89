#pragma once

#include "ascend/tensor.hpp"
#include "device/accelerator.hpp"
#include "plan/weights.hpp"

// The Plan's primitives, composed of general tensor operators from the CPU's own indices, weights and coordinates.
// Each takes an 8-bit image and gives one.

namespace augmill::ascend::aclnn {

// moves.cpp: pixels change places, and no value is computed.
Tensor crop(const Tensor& image, const Crop& crop);
Tensor pad(const Tensor& image, const Pad& pad);
Tensor orient(const Tensor& image, const Orient& orient);
Tensor resize_nearest(const Tensor& image, const Resample& resample);
Tensor warp_nearest(const Tensor& image, const Warp& warp);
Tensor erase(const Tensor& image, const Erase& erase);

// filters.cpp: weighted sums along each axis.
Tensor resize(const Tensor& image, const Resample& resample);
Tensor blur(const Tensor& image, const SeparableFilter& filter);
Tensor convolve(const Tensor& image, const Convolve& kernel);

// warps.cpp: bilinear sampling at a grid of coordinates, which the device makes if it can.
UnsupportedReason against_device_grid(const Warp& warp, Shape shape);
UnsupportedReason against_host_grid(Shape shape);
Tensor warp_by_device_grid(const Tensor& image, const Warp& warp);
Tensor warp_by_host_grid(const Tensor& image, const Warp& warp);

// colors.cpp
Tensor shift_hsv(const Tensor& image, const HsvShift& shift);
Tensor look_up(const Tensor& image, const Lookup& lookup);
Tensor mix_channels(const Tensor& image, const ChannelMix& mix);
Tensor contrast(const Tensor& image, const ContrastAboutMean& contrast);
UnsupportedReason against_picking(const ChannelMix& mix);
Tensor pick_channels(const Tensor& image, const ChannelMix& mix);

// What several routes share. Tensors here are floats, with the axes of an image.

// Output i is the sum over the taps k of `weights[k * outputs + i] * input[indices[k * outputs + i]]`.
struct Taps {
  int outputs = 0;
  std::vector<int> indices;
  std::vector<float> weights;

  Taps(int output_count, int tap_count);
  void set(int output, int tap, int index, double weight);
};

Tensor separable(const Tensor& floats, const Taps& across, const Taps& down);

// Runs a linear `operation` that reads zeros past the edge so that it reads the border's constant, if it has one.
Tensor over_fill(const Tensor& floats, const Border& border, const std::function<Tensor(const Tensor&)>& operation);

// Across, and down.
std::array<ResizeWeights, 2> resize_axes(const Resample& resample, Size before);

// The pixel that stands at each of `count` places from `first` on, in a row of `length`; -1 for a constant fill.
std::vector<int> filled_indices(int first, int count, int length, FillMode mode);

// Whether single precision is enough for the coordinates that `map` gives an output of `size`.
bool stays_near(const Homography& map, Size size);

// Where each pixel of a warp's output reads, row by row, with pixel centres on whole numbers. Always finite.
void for_each_sample(const Warp& warp, const std::function<void(std::span<const Point>)>& take_row);

}  // namespace augmill::ascend::aclnn
