#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/annotations.hpp"
#include "augmill/error.hpp"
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
  bool changes_names = false;  // The name of a category was cleaned.
  bool has_rotations = false;  // CVAT gives every box a rotation, so they are oriented boxes only if some are turned.
  std::vector<UnmovableField> unmovable_fields;
  JsonMembers rest;  // All but the images and annotations.
  std::vector<CocoImage> images;
  std::map<std::string, CategoryRef> categories;  // By id.
  // Of each block of the text, so that many errors need not each count all lines.
  std::vector<std::int64_t> first_lines;

  [[nodiscard]] int line_of(JsonView value) const;

  // As in "instances.json:12: annotation 7: MESSAGE", where `kind` is "annotation".
  [[nodiscard]] InputError error(JsonView record, std::string_view kind, std::string_view message,
                                 std::string hint = {}) const;

  // Adds the fields of an image or an annotation that hold coordinates, and that COCO does not define.
  void find_unmovable(const JsonMembers& record, std::vector<UnmovableField>& fields) const;
};

// Adds the file's categories to `table`, but for those that another file has put there.
// Throws InputError, naming `origin` and the line.
std::shared_ptr<CocoCatalogue> parse_coco(std::string document, std::string_view origin, Categories& table,
                                          std::span<const std::string> ignored_fields = {});

// Whether a field of an annotation says more than an Object's own members do.
bool is_extra_coco_field(const JsonView::Member& one);

// The angle among the attributes of an annotation, where CVAT puts it.
std::optional<double> cvat_rotation(const JsonMembers& annotation);

// Ids are compared as text, since they may be strings or pass 2^53. 7, 7.0 and "7" are one id.
std::string coco_id(JsonView json);

}  // namespace augmill
