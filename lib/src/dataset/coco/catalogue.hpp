#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/category.hpp"
#include "dataset/json_view.hpp"

namespace augmill {

struct CocoImage {
  JsonView json;
  std::string id, file_name;
  std::vector<JsonView> annotations;
};

// A Category's native record.
struct CocoCategory {
  JsonView json, id;  // The id is null where another file had taken it.
};

// A COCO file with its annotations sorted by image, but not yet read. Its views point into its text.
struct CocoCatalogue {
  std::string text;
  std::string origin;
  bool requires_names = false;
  JsonMembers rest;  // All but the images and annotations.
  std::vector<CocoImage> images;
  std::map<std::string, CategoryRef> categories;  // By id.
  std::vector<std::int64_t>
      first_lines;  // Of each block of the text, so that many errors need not each count all lines.

  // "instances.json:12: annotation 7", where `kind` is "annotation".
  [[nodiscard]] std::string place_of(JsonView record, std::string_view kind) const;
};

// Adds the file's categories to `table`, but for those that another file has put there.
// Throws InputError, naming `origin` and the line.
std::shared_ptr<CocoCatalogue> parse_coco(std::string document, std::string_view origin, Categories& table);

// Ids are compared as text, since they may be strings or pass 2^53. 7, 7.0 and "7" are one id.
std::string coco_id(JsonView json);

}  // namespace augmill
