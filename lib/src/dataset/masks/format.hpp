#pragma once

#include "dataset/formats.hpp"

// A mask for each image, and no objects.

namespace augmill {

std::optional<Detection> detect_masks(const Input& input, const Listing& listing);
Dataset open_masks(const ReadRequest& request);
std::unique_ptr<Writer> make_masks_writer(const WriteRequest& request);

inline constexpr DatasetFormat masks_format{
    .name = "masks", .detect = detect_masks, .open = open_masks, .make_writer = make_masks_writer, .first_id = 1};

}  // namespace augmill
