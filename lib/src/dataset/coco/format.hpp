#pragma once

#include "dataset/coco/document.hpp"
#include "dataset/formats.hpp"

// One JSON file for many images.

namespace augmill {

std::optional<Detection> detect_coco(const Input& input, const Listing& listing);
Dataset open_coco(const ReadRequest& request);
std::unique_ptr<Writer> make_coco_writer(const WriteRequest& request);

inline constexpr DatasetFormat coco_format{.name = "coco",
                                           .detect = detect_coco,
                                           .open = open_coco,
                                           .make_writer = make_coco_writer,
                                           .first_id = 1,
                                           .keeps_ids = true,
                                           .needs_objects = true,
                                           .index_extension = ".json",
                                           .merge = merge_coco_documents};

}  // namespace augmill
