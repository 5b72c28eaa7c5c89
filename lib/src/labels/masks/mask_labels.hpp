#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "labels/picture_labels.hpp"

namespace augmill::labels {

// The mask of a picture in the folder that --masks names; where it should have been, if there is none.
Sidecar find_mask(const std::filesystem::path& masks, const Item& item);

// Removes from the pictures of `folder` those that are masks.
void leave_out_masks(const std::filesystem::path& folder, const std::filesystem::path& masks,
                     std::vector<std::string>& names);

// Throws InputError, naming the file.
std::unique_ptr<PictureLabels> read_mask_labels(Sidecar sidecar, const Source& picture, bool stored_frame, int fill);

}  // namespace augmill::labels
