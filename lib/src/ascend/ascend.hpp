#pragma once

#include "device/accelerator.hpp"

namespace augmill::ascend {

// Loads CANN and opens the cards with these numbers, or all if there are none. Throws EnvironmentError, which says what
// was looked for and what to do.
std::unique_ptr<Accelerator> open(std::vector<int> numbers);

}  // namespace augmill::ascend
