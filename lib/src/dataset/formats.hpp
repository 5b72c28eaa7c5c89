#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "dataset/writer.hpp"
#include "storage/file_table.hpp"

namespace augmill {

class ImageIndex;
struct Reading;

// What a format's detector may look at.
struct Evidence {
  File file;
  std::string_view head;  // The first 64 KiB of the file, as text.
  const ImageIndex& images;
};

// What a label format provides. A member is null where the format has no such part.
struct DatasetFormat {
  std::string_view name;        // As --labels and --to take it.
  std::string_view title;       // As in "holds Pascal VOC labels".
  std::string_view extensions;  // Of its label files, in lower case and separated by spaces.
  bool has_index = false;       // One file holds the labels of many images. Otherwise each image has a file.

  // Whether a file is of this format.
  bool (*detect)(const Evidence& evidence) = nullptr;

  // Sets the dataset's info and reader. Each sample has its label file by then, unless the format has `indexes`.
  // Throws UsageError, or InputError for a file that the whole dataset depends on.
  void (*open)(Reading& reading, std::span<const File> indexes) = nullptr;

  // Writes the format's standard layout. Throws UsageError for a dataset that it cannot hold.
  std::unique_ptr<Writer> (*make_writer)(const WriteRequest& request) = nullptr;

  // Joins the parts that shards wrote of an index file. The parts of any other index are sorted lists of lines.
  void (*merge)(std::span<const File> parts, const Append& append) = nullptr;

  // It numbers classes from here, unless they come from this same format and `keeps_ids`.
  int first_id = 0;
  bool keeps_ids = false;

  bool needs_objects = false;      // It holds objects, so masks that come alone become objects for it.
  bool holds_classes = false;      // It can hold the classes of whole images in place of objects.
  bool ids_are_indices = false;    // Its files give a class as its index in the list of names, as YOLO does.
  bool has_mask_legend = false;    // Its writer lists what the values of masks mean.
  bool has_class_folders = false;  // An image lies in the folder of its class.
  bool names_images = false;       // Its file for each image, or its lists, hold the images' names as text.
  bool has_records = false;        // It has a JSON record for each image, which holds labels of any kind.
  bool has_tars = false;           // The files of each output are members of a tar.

  [[nodiscard]] bool takes_extension_of(std::string_view file) const;
};

// Each is defined beside its reader.
extern const DatasetFormat yolo_format, yolo_seg_format, yolo_obb_format, yolo_pose_format, coco_format, voc_format,
    labelme_format, dota_format, csv_format, imagefolder_format, webdataset_format, masks_format, folders_format,
    captions_format, plain_format;

// In the order of the help, and of detection.
std::span<const DatasetFormat* const> dataset_formats();

// Null if there is none of that name.
const DatasetFormat* find_format(std::string_view name);

// Null if the file is of no format that augmill reads.
const DatasetFormat* detect_format(const Evidence& evidence);

}  // namespace augmill
