#pragma once

#include <span>
#include <vector>

#include "pipeline/dataset_plan.hpp"

namespace augmill {

// The outputs of an epoch, over all ranks. An image that balancing repeats n times shows copies n * epoch and on.
// Throws UsageError if such a number is too large.
std::vector<OutputId> outputs_of_epoch(std::span<const OutputRange> ranges, int epoch);

// Outputs that need the same images stay near each other, so that those are decoded once: the tiles of an image, and
// outputs with the same partners.
void shuffle_epoch(std::span<OutputId> outputs, const DatasetPlan& plan, int epoch);

}  // namespace augmill
