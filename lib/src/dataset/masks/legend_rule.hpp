#pragma once

#include <optional>

#include "annotation/mask_legend.hpp"
#include "dataset/masks/legend_file.hpp"
#include "dataset/masks/mask_survey.hpp"

// The one rule for what the values of a dataset's masks mean. docs/masks.md has it as a table.

namespace augmill {

// For masks whose values nothing names.
MaskLegend decide_legend(const MaskSurvey& masks);

MaskLegend decide_legend(const MaskSurvey& masks, const LegendFile& file);

// Why masks without a legend cannot be made into objects, if their values could mean something else. It has no file.
std::optional<Diagnostic> doubt_of_objects(const MaskSurvey& masks, const MaskLegend& legend);

// Whether the file leaves it to the masks' highest value whether its classes count from 0 or from 1.
bool needs_highest_value(const LegendFile& file);

}  // namespace augmill
