#pragma once

#include "dataset/formats.hpp"

// CSV: a row for each image with its class, or a row for each box.

namespace augmill {

std::optional<Detection> detect_csv(const Input& input, const Listing& listing);
Dataset open_csv(const ReadRequest& request);
std::unique_ptr<Writer> make_csv_writer(const WriteRequest& request);
std::unique_ptr<Writer> make_csv_mirror(const WriteRequest& request);
void merge_csv_files(std::span<const std::filesystem::path> parts, const Append& append);

inline constexpr DatasetFormat csv_format{.name = "csv",
                                          .detect = detect_csv,
                                          .open = open_csv,
                                          .make_writer = make_csv_writer,
                                          .needs_objects = true,
                                          .holds_classes = true,
                                          .index_extension = ".csv",
                                          .merge = merge_csv_files};

}  // namespace augmill
