#pragma once

#include "image/planes.hpp"
#include "plan/plan.hpp"

namespace augmill {

// Runs one stage on a deep image. Throws InputError unless `can_run` allows it.
Planes execute(const Stage& stage, Planes image);

}  // namespace augmill
