#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "labels/image_labels.hpp"

namespace augmill::labels {

// The mask of an image in the folder that --masks names; where it should have been, if there is none.
Sidecar find_mask(const std::filesystem::path& masks, const Sample& item);

// Removes from the images of `folder` those that are masks.
void leave_out_masks(const std::filesystem::path& folder, const std::filesystem::path& masks,
                     std::vector<std::string>& names);

// Throws InputError, naming the file.
std::unique_ptr<ImageLabels> read_mask_labels(Sidecar sidecar, const EncodedImage& image, bool stored_frame, int fill);

}  // namespace augmill::labels
