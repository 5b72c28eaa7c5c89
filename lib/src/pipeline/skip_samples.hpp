#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "pipeline/dataset_plan.hpp"
#include "pipeline/scan.hpp"

namespace augmill {

// Removes the samples that `skips` is true of, with their facts, and counts those of this shard under `reason`.
void skip_samples(std::vector<Sample>& samples, std::vector<SampleFacts>& facts, const char* reason, Shard shard,
                  Summary& expected, const std::function<bool(std::size_t)>& skips);

// Those of the kinds that the recipe's `exclude` lists.
void skip_excluded(const Recipe& recipe, Dataset& dataset, std::vector<SampleFacts>& facts, const PlanOptions& options,
                   Summary& expected);

// Each input was split without regard to the others, so near-duplicates count too.
void skip_leaks_between_inputs(Dataset& dataset, std::vector<SampleFacts>& facts, const PlanOptions& options,
                               Summary& expected);

// A train image that has the bytes of a held-out one would leak it, so only the held-out one stays.
void skip_held_out_duplicates(Dataset& dataset, std::vector<SampleFacts>& facts, Shard shard, Summary& expected);

}  // namespace augmill
