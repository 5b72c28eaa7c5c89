#pragma once

#include <memory>
#include <string_view>

#include "dataset/writer.hpp"

// Writes metadata.jsonl: for an image folder, and for the weights of mixed classes in any other format.

namespace augmill {

inline constexpr std::string_view metadata_file = "metadata.jsonl";

// `datasets` needs a mask's name in every split, so a split without masks gets this image of one pixel.
inline constexpr std::string_view placeholder_mask = "no_mask.png";

std::unique_ptr<Writer> make_imagefolder_writer(const WriteRequest& request);
std::unique_ptr<Writer> make_imagefolder_mirror(const WriteRequest& request);

// Only its indexes count: a metadata.jsonl with the class and the weights of each output, in the folder of its split.
std::unique_ptr<Writer> make_weights_writer(const WriteRequest& request);

}  // namespace augmill
