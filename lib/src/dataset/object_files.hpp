#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "dataset/formats.hpp"

// For formats that have a file of objects for each image, and nothing for the whole dataset.

namespace augmill {

struct ObjectFiles {
  std::string_view format, extension;
  // Where they may be, in order: a folder in place of images/ or beside the images, or "" for the image's own.
  std::span<const std::string_view> folders;
  bool (*fits)(std::string_view beginning);  // Whether a file is of this format.
};

std::optional<Detection> detect_object_files(const ObjectFiles& files, const Input& input, const Listing& listing);

// All but the reader. Throws UsageError if no image has such a file.
Dataset open_object_files(const ObjectFiles& files, const ReadRequest& request);

}  // namespace augmill
