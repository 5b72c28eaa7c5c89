#pragma once

#include <string>

#include "dataset/formats.hpp"
#include "pipeline/dataset_plan.hpp"

namespace augmill {

// The format in whose standard layout OUTPUT is written; null if it mirrors INPUT. Throws UsageError if the format
// that `to` names cannot hold the labels.
const DatasetFormat* choose_standard_layout(const Recipe& recipe, const Input& input, Dataset& dataset,
                                            const std::string& to);

// What writing that format asks of the labels.
LabelTarget file_target(const DatasetInfo& info, const DatasetFormat* standard, bool converts);

}  // namespace augmill
