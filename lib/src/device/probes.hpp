#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace augmill {

// Stages that reach every route of a device and every convention that it relies on, for an image of `shape`.
std::vector<Stage> probe_stages(Shape shape);

}  // namespace augmill
