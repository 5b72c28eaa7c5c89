#pragma once

#include "dataset/reading.hpp"

namespace augmill {

// Makes the samples and reads their labels, if INPUT is a WebDataset. Throws UsageError or InputError.
bool read_webdataset(Reading& reading);

}  // namespace augmill
