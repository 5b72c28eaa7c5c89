#pragma once

#include "ops/common.hpp"

// The fourteen operations that RandAugment and TrivialAugment pick from, as torchvision defines them.

namespace augmill::ops {

inline constexpr int top_magnitude = 30;

// What each operation does at the top magnitude, in either direction. It is linear from nothing at 0.
struct PolicyLimits {
  double shear = 0;  // A slope.
  Point shift;       // In pixels.
  double degrees = 0;
  double factor = 0;  // Its distance from 1.
  int bits_lost = 0;
};

// Records the operations as `picks`, and their directions as `signs`.
void apply_policy(PlanBuilder& builder, int count, int magnitude, const PolicyLimits& limits,
                  const WarpOptions& options);

}  // namespace augmill::ops
