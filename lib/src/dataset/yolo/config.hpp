#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The data.yaml of a YOLO dataset.

namespace augmill {

struct YoloSplit {
  std::string key;                   // "train", "val", "test" or "minival".
  std::vector<std::string> entries;  // Folders, lists and images.
};

struct YoloConfig {
  std::string path, task, masks_dir;
  std::vector<YoloSplit> splits;  // Those with entries, train first.
  std::map<std::int64_t, std::string> names;
  int keypoints = 0, keypoint_fields = 0;
  std::vector<int> flip_index;
};

// Throws InputError, naming `origin` and the line.
YoloConfig parse_yolo_config(const std::string& text, std::string_view origin);

// Whether a YAML file is meant as a dataset's, and is not some other program's settings that have a `train` too.
bool is_yolo_config(const std::string& text);

// The same document with other splits, whose paths start from its own folder; and with the names, keypoints and task of
// `labels`, if that is given. `text` is empty, or has been parsed before.
std::string rewrite_yolo_config(const std::string& text, std::span<const YoloSplit> splits,
                                const YoloConfig* labels = nullptr);

}  // namespace augmill
