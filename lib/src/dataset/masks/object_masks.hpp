#pragma once

#include "dataset/layout/layouts.hpp"
#include "dataset/reading.hpp"

namespace augmill {

// Reads several masks for each image as objects. Without {class}, each file is one object, and OUTPUT is COCO, which
// holds objects that overlap. With it, each area of a file is an object of that class, and OUTPUT has one mask.
void open_object_masks(Reading& reading, const Pairing& masks);

}  // namespace augmill
