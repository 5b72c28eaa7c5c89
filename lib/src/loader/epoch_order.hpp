#pragma once

#include <span>

#include "pipeline/dataset_plan.hpp"

namespace augmill {

// An image that balancing repeats n times shows copies n * epoch and on.
// Throws UsageError if such a number is too large.
OutputId output_in_epoch(const OutputRange& range, int repeat, int epoch);

// Outputs that need the same images stay near each other, so that those are decoded once: the tiles of an image, and
// outputs with the same partners.
void shuffle_epoch(std::span<OutputId> outputs, const DatasetPlan& plan, int epoch);

}  // namespace augmill
