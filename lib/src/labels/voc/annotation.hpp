#pragma once

#include <memory>
#include <string_view>

#include "labels/picture_labels.hpp"

namespace augmill::labels {

// Reads the XML file of one picture. Throws InputError, naming the file and line.
std::unique_ptr<PictureLabels> parse_voc(ByteView xml, Sidecar sidecar, const Source& picture, const Input& input,
                                         const LabelRules& rules);

}  // namespace augmill::labels
