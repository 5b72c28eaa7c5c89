#pragma once

#include "dataset/yolo/writer.hpp"

namespace augmill {

// Reads what a folder without a data.yaml has in its place, as Darknet, CVAT, labelImg and Label Studio write it: a
// list of class names, obj.data, and lists of the images in each split. OUTPUT gets all of them again.
void read_darknet_files(const std::filesystem::path& root, const Listing& listing, Dataset& dataset,
                        YoloSource& source);

// obj.data with another number of classes.
std::string with_class_count(std::string_view obj_data, std::size_t count);

}  // namespace augmill
