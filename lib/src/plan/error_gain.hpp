#pragma once

#include <span>

#include "plan/plan.hpp"

namespace augmill {

// About the factor by which the stages enlarge a small error in their input. It is 1 for most, and large for those like
// solarize and equalize, ahead of which the optimiser must not approximate.
double error_gain(std::span<const Stage> stages);

// The fast path promises 27 dB against exact. On the worst of 200 photographs, shrinking early is 33 dB from exact and
// chaining warps 28.5 dB, so this is the gain that each can bear.
inline constexpr double most_gain_after_shrinking = 2, most_gain_after_chaining = 1.1;

// The fixed-point kernels are a fraction of a level from the others, so they can bear far more.
inline constexpr double most_gain_after_rounding = 8;

}  // namespace augmill
