#pragma once

#include "plan/plan.hpp"
#include "plan/revision.hpp"

namespace augmill {

// Drops the stages that change no pixel.
Plan without_identity_stages(Plan plan);

// A quicker Plan to nearly the same image: the rules of plan/rules.hpp, applied until none fits.
Plan optimise(Plan plan, Revision revision = Revision::latest);

// The same, with only the rules that change nothing but rounding.
Plan optimise_losslessly(Plan plan);

// By how much a resample shrinks, on the axis where it shrinks less; 0 if it does not antialias.
double smooth_shrink(const Resample& resample);

}  // namespace augmill
