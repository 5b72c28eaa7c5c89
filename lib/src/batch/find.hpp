#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace augmill {

struct FoundPictures {
  std::vector<std::string> names;  // Relative to the folder, with "/", sorted. Unreadable ones fail when they are read.
  std::vector<std::string> warnings;
};

// Searches recursively, by extension, through symbolic links; never in hidden folders or in `output`.
FoundPictures find_pictures(const std::filesystem::path& folder, const std::filesystem::path& output);

}  // namespace augmill
