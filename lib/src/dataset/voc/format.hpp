#pragma once

#include "dataset/formats.hpp"

// Pascal VOC: an XML file for each image, perhaps masks, and lists of the images in each split.

namespace augmill {

Dataset open_voc(const ReadRequest& request);

inline constexpr DatasetFormat voc_format{.name = "voc", .open = open_voc};

}  // namespace augmill
