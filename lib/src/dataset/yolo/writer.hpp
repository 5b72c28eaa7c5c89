#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "dataset/writer.hpp"
#include "dataset/yolo/config.hpp"

namespace augmill {

// A file that lists images, a line each.
struct YoloList {
  std::string prefix = "./";      // What comes before an image's path in OUTPUT.
  std::set<std::string> members;  // By their place in OUTPUT.
};

// What a YOLO dataset has besides images and rows. A DatasetInfo's `native` points to one.
struct YoloSource {
  std::string yaml;  // Empty without a data.yaml.
  YoloConfig config;
  std::vector<YoloSplit> splits;          // As a mirrored OUTPUT has them. None unless INPUT is the data.yaml.
  std::map<std::string, YoloList> lists;  // By their path in OUTPUT.

  // Texts that a folder has in place of a data.yaml, by their paths.
  std::map<std::string, std::string> name_files, obj_data, notes;
};

std::unique_ptr<Writer> make_yolo_mirror(const WriteRequest& request);

}  // namespace augmill
