#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/category.hpp"
#include "storage/file_table.hpp"

namespace augmill {

struct JoinedMasks;

enum class Split : std::uint8_t { train, val, test, minival };

std::string_view name_of(Split split);

// A file of labels that belongs to one image: in INPUT, in OUTPUT, or in both.
struct LabelFile {
  std::string_view layer;             // The kind of mask, as its folder is named: "masks". Empty for a file of objects.
  File file;                          // None if INPUT has no such file.
  std::string output_folder;          // Empty, or with a "/" at its end.
  std::string_view output_extension;  // Empty if OUTPUT has no such file.
  const JoinedMasks* joined = nullptr;  // For a mask of a joined dataset: how to read it with its own legend.

  [[nodiscard]] bool is_mask() const { return !layer.empty(); }
  [[nodiscard]] bool is_class_mask() const { return is_mask() && !layer.starts_with("SegmentationObject"); }

  // Its path for an output image.
  [[nodiscard]] std::string output_for(std::string_view image) const;
};

// One image of a dataset, with the files that belong to it.
struct Sample {
  static constexpr std::uint32_t no_record = std::numeric_limits<std::uint32_t>::max();

  std::string name;  // Relative to the dataset's folder. It keys the draws and the shards.
  File image;
  std::string output;                  // Its path in OUTPUT, before "_augK" and any change of extension.
  std::vector<LabelFile> label_files;  // The masks, and then at most one file of objects.
  std::vector<File> pairs;             // A file for each of the dataset's pairs.
  std::vector<CategoryRef> classes;    // Of the whole image.
  std::string group;                   // `split` keeps the images of one group together. Empty if INPUT names none.
  std::uint32_t record = no_record;    // The reader's own number for it, if an index file lists it.
  std::uint16_t layout_length = 0;     // How much of `name` is the layout's own folders, as "images/train/" is.
  Split split = Split::train;
  std::uint32_t part = 0, index_in_part = 0;  // In a joined dataset: the sample that it was made from.

  [[nodiscard]] std::string layout() const { return name.substr(0, layout_length); }

  // Unlike the id of its image, this is unique in a joined dataset too.
  [[nodiscard]] std::uint64_t image_key() const { return std::uint64_t{part} << 32 | image.id(); }

  // Null if it has no file of objects in INPUT or OUTPUT.
  [[nodiscard]] const LabelFile* object_file() const {
    return label_files.empty() || label_files.back().is_mask() ? nullptr : &label_files.back();
  }
};

}  // namespace augmill
