#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/reading.hpp"
#include "dataset/writer.hpp"
#include "dataset/yolo/config.hpp"
#include "dataset/yolo/data_yaml.hpp"

namespace augmill {

// What a YOLO dataset has besides images and rows. A DatasetInfo's `native` points to one.
struct YoloSource {
  std::string yaml;  // Empty without a data.yaml.
  YoloConfig config;
  bool changes_config = false;    // The data.yaml's own keys for the labels would be wrong in OUTPUT.
  bool changes_names = false;     // They were cleaned, or their ids have gaps.
  std::vector<YoloSplit> splits;  // As a mirrored OUTPUT has them. None without a data.yaml.
  // Texts that a folder has in place of a data.yaml, by their paths.
  std::map<std::string, std::string> name_files, obj_data, notes;
};

// Gives the samples the names and splits of the data.yaml. One that it does not name gets no record.
// Returns the splits as a mirrored OUTPUT has them.
std::vector<YoloSplit> apply_yaml_splits(Reading& reading, const DataYaml& yaml);

// Reads what a folder without a data.yaml has in its place, as Darknet, CVAT, labelImg and Label Studio write it: a
// list of class names, and obj.data. OUTPUT gets both again.
void read_darknet_files(Reading& reading, YoloSource& source);

// For a dataset that does not say what its longer rows are. Returns "obb" or "segment", or "" if it has no such rows.
// Refuses the run if they look like poses. It reads a fixed sample of the label files.
std::string infer_yolo_task(Reading& reading, bool may_be_oriented);

// obj.data with another number of classes.
std::string with_class_count(std::string_view obj_data, std::size_t count);

std::unique_ptr<Writer> make_yolo_mirror(const WriteRequest& request);
std::unique_ptr<Writer> make_yolo_writer(const WriteRequest& request);

}  // namespace augmill
