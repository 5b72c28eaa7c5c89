#pragma once

#include "ops/needs.hpp"
#include "pipeline/dataset_plan.hpp"

// The steps of planning that settle how masks are decoded, in the order in which they are called.

namespace augmill {

// Throws UsageError if the work uses the names of the masks' classes, and those are in doubt.
void prepare_masks(SampleReader& reader, const PipelineNeeds& needs, const LabelTarget& target);

// Applies the recipe's `classes` to the masks. `found` are the classes of the objects. Throws UsageError.
void map_mask_classes(SampleReader& reader, const CategorySet& found);

// Has masks that come alone decoded as the ids of their classes.
void use_class_ids(SampleReader& reader);

// Needs the reader's mirror pairs. Adds all that was settled to the reader's hash.
void finish_masks(SampleReader& reader);

}  // namespace augmill
