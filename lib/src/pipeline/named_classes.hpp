#pragma once

#include <memory>

#include "dataset/dataset.hpp"
#include "ops/needs.hpp"
#include "pipeline/class_map.hpp"

namespace augmill {

// The classes that a recipe's steps and label rules name. `found` are those that occur, if `info` lists none.

// Throws UsageError for a name that is no class of the dataset.
void check_class_names(const PipelineNeeds& needs, const DatasetInfo& info, const CategorySet& found);

// Null if there are none. Throws as that does.
std::shared_ptr<const MirrorPairs> find_mirror_pairs(const LabelRules& rules, const DatasetInfo& info,
                                                     const CategorySet& found);

}  // namespace augmill
