#pragma once

#include <string>
#include <string_view>

#include "annotation/mask_legend.hpp"
#include "dataset/dataset.hpp"

namespace augmill {

struct DatasetFormat;
struct Reading;

// Decides what the values of the dataset's masks mean. Claims the files that say so, which a mirrored OUTPUT carries.
void read_legend(Reading& reading);

// For masks without a legend that are to become objects. Throws UsageError if their values have two readings.
void require_clear_mask_values(const Dataset& dataset);

// Has OUTPUT carry a new file for the dataset's legend, at the usual place of `format`, in place of INPUT's files.
void rewrite_legend(Dataset& dataset, const DatasetFormat& format);

}  // namespace augmill
