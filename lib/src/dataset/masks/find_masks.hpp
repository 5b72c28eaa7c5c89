#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"

// The masks in the folder that --masks names, which may go with labels of any format.

namespace augmill {

// Removes from the images of `folder` those that are masks.
void leave_out_masks(const std::filesystem::path& folder, const Input& input, std::vector<std::string>& names);

// Gives each sample its mask. One that is missing fails its image when it is read.
void add_masks(Dataset& dataset, const Input& input);

}  // namespace augmill
