#pragma once

#include <string>
#include <vector>

#include "pipeline/dataset_plan.hpp"

namespace augmill {

// Where OUTPUT will be as asked, and still may surprise its user or a trainer. `layout` is null if it mirrors INPUT.
std::vector<std::string> output_warnings(const DatasetPlan& plan, const DatasetFormat* layout);

}  // namespace augmill
