#pragma once

#include "dataset/coco/document.hpp"
#include "dataset/formats.hpp"

// One JSON file for many images.

namespace augmill {

Dataset open_coco(const ReadRequest& request);

inline constexpr DatasetFormat coco_format{
    .name = "coco", .open = open_coco, .index_extension = ".json", .merge = merge_coco_documents};

}  // namespace augmill
