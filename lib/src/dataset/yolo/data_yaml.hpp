#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dataset/reading.hpp"
#include "dataset/yolo/config.hpp"

namespace augmill {

// Where a data.yaml puts the images of one split. Names start from INPUT.
struct FoundSplit {
  Split split;
  std::vector<std::string> folders;
  std::vector<std::string> listed;
  std::string missing;  // An entry that leads nowhere.
};

struct DataYaml {
  File file;
  std::string text;
  YoloConfig config;
  std::string root;                // The folder that holds every image. The samples' names start from it.
  std::vector<FoundSplit> splits;  // Train first. None if the file only gives the names of the classes.
};

// Sets `reading.data_yaml` if INPUT is or holds one, and mounts the images that it names, even if it was written on
// another machine. Throws UsageError if there are several, and InputError if it is malformed.
void find_data_yaml(Reading& reading);

// For INPUT that is one part of a YOLO dataset: the names and keypoints from a data.yaml above it.
std::optional<DataYaml> find_names_in_yaml(Reading& reading);

}  // namespace augmill
