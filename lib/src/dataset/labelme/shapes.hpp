#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "annotation/annotations.hpp"
#include "codec/codec.hpp"
#include "dataset/json_view.hpp"

// The JSON file of one image.

namespace augmill {

// The native record of Annotations.
struct LabelMeFile {
  std::shared_ptr<const std::string> text;
  JsonView root;
};

struct LabelMeShape {
  JsonView json;
  std::size_t place = 0;  // In its file's list, where a later shape lies on top.
};

// The native record of an object: one shape, or the polygons that share a label and a group_id.
struct LabelMeObject {
  std::shared_ptr<const std::string> text;
  std::string type;
  std::vector<LabelMeShape> shapes;
};

// Throws InputError, naming the file and the shape.
Annotations parse_labelme(std::string text, std::string_view origin, const EncodedImage& image, bool in_stored_frame);

// The fields of a file, and of its shapes, that hold coordinates which are not read. `root` views `text`.
std::vector<UnmovableField> find_labelme_unmovable(JsonView root, std::string_view text, std::string_view origin);

// `image_path` starts from the JSON file's folder.
std::string format_labelme(std::string_view image_path, const Annotations& annotations);

// A shape of the type "mask" has the first and the last pixel of its bounds, and those pixels as a PNG in base64.
RleMask decode_shape_mask(const std::string& base64, Point first, Point last, Size image);
std::string encode_shape_mask(const RleMask& rle);

}  // namespace augmill
