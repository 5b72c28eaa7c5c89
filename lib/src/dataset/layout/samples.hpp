#pragma once

#include <span>
#include <vector>

#include "dataset/layout/companions.hpp"
#include "dataset/layout/label_files.hpp"
#include "dataset/layout/splits.hpp"
#include "dataset/reading.hpp"

// Which images are the samples of a dataset.

namespace augmill {

// A few images of such names belong to the README, if they lie apart from the dataset's own.
inline constexpr std::size_t most_illustrations = 8;
bool is_named_as_illustration(File image);

// Makes a sample of each image that is no mask or pair, with the split, class and group that its path gives it.
std::vector<UnsplitFolder> make_samples(Reading& reading);

// Once the labels are open: leaves out the images that an index file does not list, and refuses what is in doubt.
void account_for_images(Reading& reading, std::span<const UnsplitFolder> unsplit, const LabelFiles& labels,
                        const Companions& companions);

}  // namespace augmill
