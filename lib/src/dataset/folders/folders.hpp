#pragma once

#include <string_view>

#include "dataset/reading.hpp"

// A folder for each class of whole images, as torchvision's ImageFolder reads them.

namespace augmill {

// Whether the folders of the samples, or the {class} of --images, name classes.
bool has_class_folders(const Reading& reading, bool has_pairs);

// Gives a sample the class that follows its name in a list of images, unless other labels were read for it.
void add_listed_class(Reading& reading, Sample& sample, std::string_view name, const std::string& list);

}  // namespace augmill
