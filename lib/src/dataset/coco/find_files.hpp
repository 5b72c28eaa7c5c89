#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"

namespace augmill {

bool looks_like_coco(const std::filesystem::path& file);

// The split in a name such as annotations/instances_val2017.json or valid/_annotations.coco.json.
std::optional<Split> split_of_coco_file(std::string_view name);

// The COCO files of a listing. Where there are several kinds, as in the original, those of instances.
std::vector<std::string> find_coco_files(const std::filesystem::path& root, const Listing& listing);

// The folders of INPUT that a file's images may be in, the likeliest first. Each is empty, or ends in "/".
std::vector<std::string> image_folders_for(std::string_view name);

}  // namespace augmill
