#pragma once

#include "dataset/formats.hpp"

// A text file for each image, with a row for each object.

namespace augmill {

// A data.yaml, or Darknet's obj.data.
bool is_yolo_index(const std::filesystem::path& path);

std::optional<Detection> detect_yolo(const Input& input, const Listing& listing);
Dataset open_yolo(const ReadRequest& request);
std::unique_ptr<Writer> make_yolo_writer(const WriteRequest& request);

inline constexpr DatasetFormat yolo_format{
    .name = "yolo", .detect = detect_yolo, .open = open_yolo, .make_writer = make_yolo_writer, .needs_objects = true};
inline constexpr DatasetFormat yolo_seg_format{
    .name = "yolo-seg", .open = open_yolo, .make_writer = make_yolo_writer, .needs_objects = true};
inline constexpr DatasetFormat yolo_obb_format{
    .name = "yolo-obb", .open = open_yolo, .make_writer = make_yolo_writer, .needs_objects = true};
inline constexpr DatasetFormat yolo_pose_format{
    .name = "yolo-pose", .open = open_yolo, .make_writer = make_yolo_writer, .needs_objects = true};

}  // namespace augmill
