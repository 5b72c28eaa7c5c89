#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"

// Masks, which may go with labels of any format. One that is missing fails its image when it is read.

namespace augmill {

// Those in the folder that --masks names. `leave_out_masks` removes them from the images of `folder`.
void leave_out_masks(const std::filesystem::path& folder, const Input& input, std::vector<std::string>& names);
void add_masks(Dataset& dataset, const Input& input);

// Those in a folder that stands where "images" does in their image's path, as Ultralytics lays them out.
void leave_out_masks_beside(std::vector<std::string>& names, std::string_view folder = "masks");
bool has_folder_beside(std::span<const Sample> samples, std::string_view folder);
bool has_masks_beside(std::span<const Sample> samples, std::string_view folder = "masks");
void add_masks_beside(Dataset& dataset, const Input& input, std::string_view folder = "masks");

// A file for each sample that is named as its mask would be, whether it is there or not: in the folder of the input's
// masks, or if it has none, in `folder` beside "images".
std::vector<std::string> find_like_masks(Dataset& dataset, const Input& input, std::string_view folder);

}  // namespace augmill
