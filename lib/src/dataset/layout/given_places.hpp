#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/layout/layouts.hpp"
#include "dataset/reading.hpp"

// Pairs images with the files that --masks, --pair or --annotations point to. Both throw UsageError if none pairs.

namespace augmill {

// The images are those of `--images`, or else go by their whole stems.
Pairing pair_by_pattern(Reading& reading, std::string_view flag, const std::string& pattern,
                        std::span<const File> files);

// The files in `folder` are named as their images are, with `suffix` or with one that is inferred. If the images lie in
// that same folder and there is no suffix, it pairs nothing: only the pixels can tell.
std::vector<Pairing> pair_in_folder(Reading& reading, const std::string& folder, const std::string& suffix,
                                    std::vector<File> files);

}  // namespace augmill
