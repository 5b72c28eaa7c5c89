#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "labels/coco/catalogue.hpp"
#include "labels/scene.hpp"

// The records of one image. Each is written on one line that begins with its id.

namespace augmill::labels {

// Nothing if the record does not say.
std::optional<Size> declared_size(const CocoImage& image);

// Each object's record is its index among the image's annotations. Throws InputError, naming the annotation.
Scene read_coco_scene(const CocoCatalogue& catalogue, const CocoImage& image, const Frame& frame);

// Whether an annotation is about the whole image, as a caption is, and so is no object.
bool is_image_level(JsonView annotation);

std::string format_coco_image(const CocoImage& image, std::int64_t id, std::string_view file_name, Size size);

// `object` is null for an annotation that has no place.
std::string format_coco_annotation(JsonView annotation, const Object* object, std::int64_t id, std::int64_t image_id);

}  // namespace augmill::labels
