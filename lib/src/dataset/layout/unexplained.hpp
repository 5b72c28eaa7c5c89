#pragma once

#include <string_view>

#include "dataset/formats.hpp"
#include "dataset/reading.hpp"

// The files that no reader claimed. Each is harmless, or a reason to refuse the run.

namespace augmill {

// A README, a licence, a script, a log or a cache.
bool is_harmless_by_name(std::string_view name);

// A file that is named as lists of class names are, such as classes.txt or obj.names.
bool is_class_list(std::string_view name);

// `format` is the one that was read.
void account_for_other_files(Reading& reading, const DatasetFormat& format);

// For a format that was asked for, and of which no file was found. Throws UsageError, unless problems are only listed.
void refuse_missing_labels(Reading& reading, const DatasetFormat& format);

}  // namespace augmill
