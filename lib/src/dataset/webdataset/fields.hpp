#pragma once

#include <map>
#include <string>
#include <vector>

#include "dataset/webdataset/shards.hpp"

namespace augmill {

// The members of one sample, by what they hold. Any may be none.
struct SampleFields {
  File image, label, caption, json, mask, instances;
  std::map<std::string, File> pairs;  // By name.
};

// Decides what each field holds, and claims its file. A field that augmill cannot use refuses the run.
std::vector<SampleFields> assign_fields(Reading& reading, const Shards& shards);

}  // namespace augmill
