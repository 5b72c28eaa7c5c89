#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

// What a file seems to hold, by its name and its first lines.

namespace augmill {

struct LabelFileKind {
  std::string_view title;   // As in "3 files of YOLO labels".
  std::string_view format;  // What reads it. Empty if nothing does.
  bool is_index = false;    // It has the labels of many images.
};

// Whether an image of the dataset has this stem.
using IsImageStem = std::function<bool(std::string_view)>;

// Nothing for a caption, a list of images, a program's settings and any other text.
std::optional<LabelFileKind> sniff_labels(std::string_view name, std::string_view beginning,
                                          const IsImageStem& is_image_stem);

// A README, a licence, or a manifest of ours.
bool is_documentation(std::string_view name);

bool is_class_list(std::string_view name);

// Whether an image is mostly areas of one value, as no photograph is. Only a PNG is decoded to tell.
bool looks_like_mask(const std::filesystem::path& file);

}  // namespace augmill
