#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

/// Returns the names that `Input::format` and `RunOptions::to` take.
std::vector<std::string_view> label_formats();

/// A second image for each input, such as a target or a depth map. Only the geometric steps are applied to it.
struct ImagePair {
  std::string name;              ///< The name of its folder in the output.
  std::filesystem::path folder;  ///< A folder whose files are named after the images, or a pattern.
  bool nearest = false;          ///< Use nearest-neighbour sampling, and never interpolate.
  bool operator==(const ImagePair&) const = default;
};

/// The dataset to read. Only `path` is needed for most datasets. docs/layouts.md describes patterns.
struct Input {
  std::filesystem::path path;             ///< A folder, one image, or a YOLO data.yaml.
  std::filesystem::path annotations;      ///< A COCO or CSV file; or a folder or a pattern of label files.
  std::filesystem::path masks;            ///< A folder of masks, named as the images are, or a pattern.
  bool labels_in_stored_frame = false;    ///< The labels were drawn without applying the EXIF orientation.
  bool voc_zero_based = false;            ///< VOC boxes count from 0, not 1.
  std::string format;                     ///< One of `label_formats()`, or empty or "auto" to detect it.
  std::string file_column, label_column;  ///< The CSV columns of images and classes. By default they are detected.
  std::string image_suffix, mask_suffix;  ///< The text that follows the stem shared by an image and its mask.
  std::vector<ImagePair> pairs;
  std::string images;                       ///< A pattern or a folder. Images elsewhere are left out.
  std::vector<std::string> ignore;          ///< Globs of files to leave out, relative to `path`.
  std::vector<std::string> ignore_columns;  ///< Columns of a CSV file, or fields of a label file, to leave out.
  std::string box_format;                   ///< "xyxy", "xywh" or "cxcywh", if a CSV file's boxes are ambiguous.
  std::string group_column;                 ///< The CSV column of groups, such as patients, to keep in one split.
  /// Further datasets, each with its own settings. They are joined to this one by class name: see docs/joining.md.
  std::vector<Input> others;
  bool operator==(const Input&) const = default;
};

}  // namespace augmill
