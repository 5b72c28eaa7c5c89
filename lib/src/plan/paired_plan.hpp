#pragma once

#include "plan/plan.hpp"

namespace augmill {

// The geometry of a Plan and nothing else, for an image of `paired`, whose sides are the same whole multiple of the
// input's. Every length grows by that factor, so a crop starts and ends on a pixel of the input.
Plan paired_plan(const Plan& plan, Shape paired);

}  // namespace augmill
