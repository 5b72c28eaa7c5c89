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
  int channels = 0, keypoints = 0, keypoint_fields = 0;
  std::vector<int> flip_index;
  std::map<std::int64_t, std::vector<std::string>> keypoint_names;  // By class.
  std::map<std::int64_t, std::int64_t> merged_ids;  // The ids in the rows whose class was merged into an earlier one.
  bool keeps_label_mapping = true;                  // The key is still true of the masks and of `names`.

  // The id in `names` of a class in the rows. The ids after a merged class move up.
  [[nodiscard]] std::int64_t class_id(std::int64_t in_rows) const;
};

// Throws InputError, naming `origin` and the line.
YoloConfig parse_yolo_config(const std::string& text, std::string_view origin);

// Cleans the names, and merges the classes whose names then become equal, if `may_merge`. Returns whether any changed.
bool clean_yolo_names(YoloConfig& config, bool may_merge);

// A name for each id up to the last. Ultralytics refuses a gap, so that gets a placeholder.
std::vector<std::string> names_without_gaps(const YoloConfig& config);

// Whether a YAML file is meant as a dataset's, and is not some other program's settings that have a `train` too.
bool is_yolo_config(const std::string& text);

// The same document with other splits, whose paths start from its own folder, and with the task of `labels`. Unless it
// `keeps_names`, it also gets the names and keypoints of `labels`. `text` is empty, or has been parsed before.
std::string rewrite_yolo_config(const std::string& text, std::span<const YoloSplit> splits, const YoloConfig& labels,
                                bool keeps_names);

}  // namespace augmill
