#pragma once

#include <cstdint>
#include <span>

#include "pipeline/scan.hpp"

namespace augmill {

// Assigns the samples to the splits, and adds to the dataset's notices and warnings. Throws UsageError if `group`
// matches no path, or if a split would be empty.
void split_samples(Dataset& dataset, std::span<const SampleFacts> facts, const SplitRules& rules, std::uint64_t seed,
                   int jobs);

}  // namespace augmill
