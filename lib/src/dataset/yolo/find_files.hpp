#pragma once

#include <filesystem>
#include <vector>

#include "dataset/pairing.hpp"

namespace augmill {

// Under labels/ for an image under images/, even if INPUT is that folder or in it; beside the image; or as Darknet
// has it.
std::vector<PairedFile> row_file_candidates(const Sample& sample);

// The data.yaml files in a folder. One that is called so comes alone.
std::vector<std::filesystem::path> yolo_configs_in(const std::filesystem::path& folder);

}  // namespace augmill
