#pragma once

#include "dataset/formats.hpp"

// Pascal VOC: an XML file for each image, perhaps masks, and lists of the images in each split.

namespace augmill {

std::optional<Detection> detect_voc(const Input& input, const Listing& listing);
Dataset open_voc(const ReadRequest& request);
std::unique_ptr<Writer> make_voc_writer(const WriteRequest& request);

inline constexpr DatasetFormat voc_format{
    .name = "voc", .detect = detect_voc, .open = open_voc, .make_writer = make_voc_writer, .needs_objects = true};

}  // namespace augmill
