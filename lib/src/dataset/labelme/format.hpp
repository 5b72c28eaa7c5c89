#pragma once

#include "dataset/formats.hpp"

// LabelMe: a JSON file of shapes for each image.

namespace augmill {

std::optional<Detection> detect_labelme(const Input& input, const Listing& listing);
Dataset open_labelme(const ReadRequest& request);
std::unique_ptr<Writer> make_labelme_writer(const WriteRequest& request);

inline constexpr DatasetFormat labelme_format{.name = "labelme",
                                              .detect = detect_labelme,
                                              .open = open_labelme,
                                              .make_writer = make_labelme_writer,
                                              .needs_objects = true};

}  // namespace augmill
