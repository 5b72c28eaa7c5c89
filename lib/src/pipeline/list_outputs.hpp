#pragma once

#include <vector>

#include "pipeline/dataset_plan.hpp"

namespace augmill {

// Copies, tiles and balancing, in the order of the samples. `surveyed` is empty if the recipe needs no survey.
// A range is empty where undersampling leaves an image or a tile out. Throws UsageError.
std::vector<OutputRange> list_outputs(const DatasetPlan& plan, std::span<const SurveyedSample> surveyed);

}  // namespace augmill
