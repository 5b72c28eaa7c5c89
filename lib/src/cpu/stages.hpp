#pragma once

#include <functional>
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

// Whether the fixed-point kernels can read `in` for this warp.
bool fits_fixed_point(const Warp& warp, Pixels in);

// Makes an affine warp, which an enlarging resize may lead, in fixed point. Returns false for any other chain.
// With `load_row`, `in` has a stride of 0, and that function puts each row there when it is needed. The warp must
// then only scale and shift.
using RowLoader = std::function<void(int y)>;
bool warp_affine_fixed(std::span<const Warp> chain, Pixels in, Pixels out, const RowLoader& load_row = {});

}  // namespace augmill::cpu
