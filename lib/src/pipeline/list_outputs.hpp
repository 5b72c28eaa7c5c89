#pragma once

#include <vector>

#include "ops/needs.hpp"
#include "pipeline/output_id.hpp"
#include "pipeline/scan.hpp"

namespace augmill {

// Copies, tiles and balancing, in the order of the samples. `facts` is empty if the recipe needs no scan of the labels.
// A range is empty where undersampling leaves an image or a tile out. Throws UsageError.
std::vector<OutputRange> list_outputs(const SampleReader& reader, const PipelineNeeds& needs,
                                      std::span<const SampleFacts> facts);

}  // namespace augmill
