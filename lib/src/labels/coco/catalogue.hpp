#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "labels/coco/json_view.hpp"

namespace augmill::labels {

struct CocoImage {
  JsonView json;
  std::string id, file_name;
  std::vector<JsonView> annotations;
};

struct CocoCategory {
  std::int64_t number = 0;  // Its place in the list.
  std::string name;
  std::size_t keypoints = 0;
  std::vector<int> flip_index;  // Empty if its keypoints cannot be paired.
};

// A COCO file with its annotations sorted by image, but not yet read. It lasts no longer than the text.
struct CocoCatalogue {
  std::string_view text;
  std::string origin;
  JsonMembers rest;  // All but the images and annotations.
  std::vector<CocoImage> images;
  std::map<std::string, CocoCategory> categories;  // By id.
  std::vector<std::string> warnings;
  std::vector<std::int64_t>
      first_lines;  // Of each block of the text, so that many errors need not each count all lines.

  // "instances.json:12: annotation 7", where `kind` is "annotation".
  [[nodiscard]] std::string place_of(JsonView record, std::string_view kind) const;
};

// Throws InputError, naming `origin` and the line.
CocoCatalogue parse_coco(std::string_view text, std::string_view origin);

// Ids are compared as text, since they may be strings or pass 2^53. 7, 7.0 and "7" are one id.
std::string coco_id(JsonView json);

}  // namespace augmill::labels
