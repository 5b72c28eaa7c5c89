#pragma once

#include "dataset/formats.hpp"

// A folder for each class of whole images, as torchvision's ImageFolder reads them.

namespace augmill {

std::optional<Detection> detect_folders(const Input& input, const Listing& listing);
Dataset open_folders(const ReadRequest& request);
std::unique_ptr<Writer> make_folders_writer(const WriteRequest& request);

inline constexpr DatasetFormat folders_format{
    .name = "folders", .detect = detect_folders, .open = open_folders, .make_writer = make_folders_writer};

}  // namespace augmill
