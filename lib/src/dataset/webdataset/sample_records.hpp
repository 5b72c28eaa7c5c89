#pragma once

#include <span>

#include "dataset/webdataset/fields.hpp"

namespace augmill {

// Reads the .cls, .txt and .json of each sample as one record of dataset/imagefolder/record.hpp, and sets the dataset's
// info and reader. Sample::record is an index of `fields`. Returns the name that each record gives its image, if
// augmill wrote it. A sample with a malformed member fails when it is read.
std::vector<std::string> open_sample_records(Reading& reading, std::span<const SampleFields> fields);

}  // namespace augmill
