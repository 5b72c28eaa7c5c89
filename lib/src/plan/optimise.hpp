#pragma once

#include <span>
#include "plan/plan.hpp"

namespace augmill {

// Drops the stages that change no pixel.
Plan without_identity_stages(Plan plan);

// A quicker Plan to nearly the same image: the rules of plan/rules.hpp, applied until none fits.
Plan optimise(Plan plan);

// The same, with only the rules that change nothing but rounding.
Plan optimise_losslessly(Plan plan);

// By how much a resample shrinks, on the axis where it shrinks less; 0 if it does not antialias.
double smooth_shrink(const Resample& resample);

// About the factor by which the stages enlarge a small error in their input. It is 1 for most, and large for those like
// solarize and equalize, ahead of which the optimiser must not approximate.
double error_gain(std::span<const Stage> stages);

// The fast path promises 27 dB against exact. On the worst of 200 photographs, shrinking early is 33 dB from exact and
// chaining warps 28.5 dB, so this is the gain that each can bear.
inline constexpr double most_gain_after_shrinking = 2, most_gain_after_chaining = 1.1;

// The fixed-point kernels are a fraction of a level from the others, so they can bear far more.
inline constexpr double most_gain_after_rounding = 8;

}  // namespace augmill
