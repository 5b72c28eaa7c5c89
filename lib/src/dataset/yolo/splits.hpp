#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "dataset/yolo/config.hpp"

namespace augmill {

// The images of one split. All names are relative to the dataset's root.
struct FoundSplit {
  std::string key;
  std::vector<std::string> folders;  // Each is empty, or ends in "/".
  std::vector<std::string> in_folders, listed;
};

struct FoundSplits {
  std::filesystem::path root;  // Holds every image.
  std::vector<FoundSplit> splits;
  std::vector<std::string> warnings;
};

using SearchFolder = std::function<std::vector<std::string>(const std::filesystem::path&)>;

// Finds what the data.yaml `file` names, though it may have been written on another machine. Throws InputError.
FoundSplits find_splits(const std::filesystem::path& file, const YoloConfig& config, const SearchFolder& search);

}  // namespace augmill
