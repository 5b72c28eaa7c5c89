#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace augmill {

/// The names that `Input::format` and `RunOptions::to` take.
std::vector<std::string_view> label_formats();

/// A second image for each input, such as a target or a depth map. It gets the same geometry, and nothing else.
struct ImagePair {
  std::string name;              ///< Of its folder in the output.
  std::filesystem::path folder;  ///< A folder whose files are named as masks are, or a pattern.
  bool nearest = false;          ///< Never interpolate it.
  bool operator==(const ImagePair&) const = default;
};

/// What to read. Only `path` is needed for most datasets. docs/layouts.md describes patterns.
struct Input {
  std::filesystem::path path;             ///< A folder, one image, or a YOLO data.yaml.
  std::filesystem::path annotations;      ///< A COCO or CSV file; or a folder or a pattern of label files.
  std::filesystem::path masks;            ///< A folder of masks, named as the images are, or a pattern.
  bool labels_in_stored_frame = false;    ///< The labels were made without regard to EXIF orientation.
  bool voc_zero_based = false;            ///< VOC boxes count from 0, not 1.
  std::string format;                     ///< One of `label_formats()`, or empty or "auto" to detect it.
  std::string file_column, label_column;  ///< Of a CSV file, where its header does not tell.
  std::string image_suffix, mask_suffix;  ///< What follows the stem that an image and its mask share.
  std::vector<ImagePair> pairs;
  std::string images;                       ///< A pattern or a folder. Images elsewhere are left out.
  std::vector<std::string> ignore;          ///< Globs of files to leave out, from `path`.
  std::vector<std::string> ignore_columns;  ///< Columns of a CSV file, or fields of a label file, to leave out.
  std::string box_format;                   ///< "xyxy", "xywh" or "cxcywh", for a box of a CSV file that fits several.
  std::string group_column;                 ///< The column of a CSV file whose rows `split` keeps together.
  /// Further datasets, each with its own settings. They are joined to this one by class name: see docs/joining.md.
  std::vector<Input> others;
  bool operator==(const Input&) const = default;
};

}  // namespace augmill
