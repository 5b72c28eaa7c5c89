#pragma once

#include <span>

#include "image/pixels.hpp"
#include "plan/plan.hpp"

namespace augmill::cpu {

// Whether the fixed-point kernels can read `in` for this warp.
bool fits_fixed_point(const Warp& warp, Pixels in);

// Makes an affine warp, which an enlarging resize may lead, in fixed point. Returns false for any other chain.
bool warp_affine_fixed(std::span<const Warp> chain, Pixels in, Pixels out);

}  // namespace augmill::cpu
