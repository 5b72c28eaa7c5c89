#pragma once

#include "image/planes.hpp"
#include "plan/plan.hpp"

namespace augmill {

// Whether a stage adds more to the samples than half of all that they span. A recipe's intensities are of the type's
// whole range, so ordinary noise or brightness wipes out a scan that fills little of it.
bool swamps(const Stage& stage, const Planes& image);

}  // namespace augmill
