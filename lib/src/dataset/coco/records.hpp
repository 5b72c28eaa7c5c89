#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "dataset/coco/catalogue.hpp"
#include "dataset/writer.hpp"

// The records of one image. Each is written on one line that begins with its id.

namespace augmill {

// The native records of an Object and of Annotations. They keep their file's text alive.
using CocoAnnotationRef = std::shared_ptr<const JsonView>;
using CocoImageRef = std::shared_ptr<const CocoImage>;

// Nothing if the record does not say.
std::optional<Size> declared_size(const CocoImage& image);

// Each object's record is its index among the image's annotations. Throws InputError, naming the annotation.
Annotations read_coco_annotations(const std::shared_ptr<const CocoCatalogue>& catalogue, const CocoImage& image,
                                  const Frame& frame);

// The shape, keypoints, score and crowd flag of one annotation, whose box was read apart. Throws InputError.
Object read_coco_geometry(JsonMembers annotation, const std::optional<Box>& box, Annotations& annotations);

// Whether an annotation is about the whole image, as a caption is, and so is no object.
bool is_image_level(const JsonMembers& annotation);

std::string format_coco_category(const Category& category);

// `old` is the input's record, or null.
std::string format_coco_image(JsonView old, const OutputImage& image, std::string_view file_name);

std::vector<std::string> format_coco_annotations(const OutputImage& image, const Annotations& annotations);

}  // namespace augmill
