#pragma once

#include <span>

#include "cpu/execute.hpp"

// The CPU's primitives. Each fills `out`, which is a whole PixelBuffer of the right size, from top to bottom.

namespace augmill::cpu {

void pad(const Pad& stage, Pixels in, Pixels out);
void orient(const Orient& stage, Pixels in, Pixels out);
void resample(const Resample& stage, Pixels in, Pixels out);
void filter(const SeparableFilter& stage, Pixels in, Pixels out);
void warp(std::span<const Warp> chain, Pixels in, Pixels out, Precision precision);
// `out` may be `in`, if that is contiguous.
void recolor(std::span<const ColorMap> maps, Pixels in, Pixels out, Precision precision);

// A padded copy, in `buffer`.
Pixels padded(const Pad& stage, Pixels in, PixelBuffer& buffer);

inline cv::Scalar to_scalar(Color color) { return {1.0 * color[0], 1.0 * color[1], 1.0 * color[2]}; }

}  // namespace augmill::cpu
