#pragma once

#include "plan/plan.hpp"

namespace augmill {

// Drops the stages that change no pixel.
Plan without_idle_stages(Plan plan);

// A quicker Plan to nearly the same picture: the rules of plan/rules.hpp, applied until none fits.
Plan optimise(Plan plan);

// Whether the stages would make a small error in their input a large one, as solarize or equalize do.
// No approximation is made ahead of those.
bool amplifies_errors(std::span<const Stage> stages);

// By how much a resample shrinks, on the axis where it shrinks less; 0 if it does not antialias.
double smooth_shrink(const Resample& resample);

}  // namespace augmill
