#pragma once

#include "dataset/formats.hpp"
#include "dataset/reading.hpp"

// The files that no reader claimed. Each is harmless, or a reason to refuse the run.

namespace augmill {

// `format` is the one that was read.
void account_for_other_files(Reading& reading, const DatasetFormat& format);

// For a format that was asked for, and of which no file was found. Throws UsageError, unless problems are only listed.
void refuse_missing_labels(Reading& reading, const DatasetFormat& format);

}  // namespace augmill
