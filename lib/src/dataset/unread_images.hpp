#pragma once

#include <map>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"

// Images in formats that augmill does not read, such as GIF and HEIC. A held-out one is only copied, so it can stay.

namespace augmill {

using OtherArrays = std::map<std::string, std::string>;  // By name, why each is no image.

// Version 1 recipes are run on folders where other .npy files, such as of labels or features, lie among the images.
OtherArrays leave_out_other_arrays(const std::filesystem::path& root, const ReadOptions& options, Listing& listing);

// Of those that did not turn out to be masks.
void warn_of_other_arrays(Dataset& dataset, const std::filesystem::path& root, OtherArrays arrays);

// Lists among the images those that a format may find to be held out.
void admit_unread(Listing& listing);

// Marks the samples that stay, and removes the others. Returns the names of those.
std::vector<std::string> keep_held_out_unread(Dataset& dataset, const Recipe& recipe);

// Warns of those that are neither a sample nor a mask.
void warn_of_unread(Dataset& dataset, const Listing& listing, std::span<const std::string> removed);

}  // namespace augmill
