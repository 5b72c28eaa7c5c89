#pragma once

#include <vector>

#include "dataset/webdataset/shards.hpp"

namespace augmill {

// The split of each sample: by timm's _info.json, or else by the name of its tar, or by the folders around or in that.
std::vector<Split> find_tar_splits(Reading& reading, const Shards& shards);

}  // namespace augmill
