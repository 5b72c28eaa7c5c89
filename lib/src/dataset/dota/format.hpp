#pragma once

#include "dataset/formats.hpp"

// DOTA: a text file for each image, with the four corners of each object in pixels.

namespace augmill {

std::optional<Detection> detect_dota(const Input& input, const Listing& listing);
Dataset open_dota(const ReadRequest& request);
std::unique_ptr<Writer> make_dota_writer(const WriteRequest& request);

inline constexpr DatasetFormat dota_format{
    .name = "dota", .detect = detect_dota, .open = open_dota, .make_writer = make_dota_writer, .needs_objects = true};

}  // namespace augmill
