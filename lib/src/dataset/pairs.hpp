#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/dataset.hpp"

// The second images that come with each input: targets, depth maps, other modalities. They are found as masks are.

namespace augmill {

// Throws UsageError for a name that cannot be a folder of OUTPUT, or a folder that is not there.
void check_pairs(const Input& input);

// Removes the paired images from the images of `folder`.
void leave_out_pairs(const std::filesystem::path& folder, const Input& input, std::vector<std::string>& names);

// Gives each sample a file for each of the input's pairs. One that is missing fails its image when it is read.
void add_pairs(Dataset& dataset, const Input& input);

// Ultralytics keeps depth maps in a folder that stands where "images" does.
inline constexpr std::string_view depth_folder = "depth";
bool has_depth_maps(const Dataset& dataset);
void add_depth_maps(Dataset& dataset, const Input& input);

// Where the paired image of an output goes. Unless it is `copied`, one that was lossy becomes a PNG.
std::string paired_path(std::string_view image, const ImagePair& pair, std::string_view file, bool copied);

}  // namespace augmill
