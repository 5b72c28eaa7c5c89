#pragma once

#include <string>
#include <vector>

#include "pipeline/dataset_plan.hpp"

namespace augmill {

// The files that describe a whole output: those of its format, lists of names that are carried, and class weights.

std::vector<std::string> index_paths(const DatasetPlan& plan);

void write_indexes(const DatasetPlan& plan, const CompletedOutputs& outputs, const WriteFile& write);

}  // namespace augmill
