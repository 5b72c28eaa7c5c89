#pragma once

#include <memory>
#include <string_view>

#include "labels/image_labels.hpp"

namespace augmill::labels {

// Reads the XML file of one image. Throws InputError, naming the file and line.
std::unique_ptr<ImageLabels> parse_voc(ByteView xml, Sidecar sidecar, const EncodedImage& image, const Input& input,
                                       const LabelRules& rules);

}  // namespace augmill::labels
