#pragma once

#include <string>

#include "dataset/used_files.hpp"

namespace augmill {

// Adds to the dataset's `unused` the masks that have no image, and folders of masks that are ignored or taken for
// images. The names in `listing` start from `root`, which ends in "/".
void find_unused_masks(Dataset& dataset, const Input& input, const Listing& listing, const std::string& root,
                       UsedFiles& used);

}  // namespace augmill
