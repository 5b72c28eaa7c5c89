#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "dataset/writer.hpp"

namespace augmill {

// A file in ImageSets: a line for each image, with its id and perhaps a flag.
struct VocImageSet {
  std::string path;
  std::multimap<std::uint32_t, std::string> lines;  // What follows the id, by Sample::record.
};

// What a VOC dataset has besides the files of its images. A DatasetInfo's `native` points to one.
struct VocSource {
  std::vector<VocImageSet> sets;
  std::map<std::string, std::string> legends;  // What the values of the masks mean, as CVAT and labelme write it.
};

// "VOC2012/" and "2007_000032" of "VOC2012/JPEGImages/2007_000032.jpg".
std::pair<std::string, std::string> voc_root_and_id(std::string_view image);

std::unique_ptr<Writer> make_voc_mirror(const WriteRequest& request);

}  // namespace augmill
