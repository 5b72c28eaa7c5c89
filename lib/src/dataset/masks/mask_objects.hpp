#pragma once

#include <memory>

#include "annotation/mask_legend.hpp"
#include "dataset/dataset.hpp"

// Masks as objects, for a format that holds nothing else.

namespace augmill {

// The classes that the legend names, with the ids that they have in the masks.
Categories categories_of(const MaskLegend& legend, bool with_background);

// Makes the dataset's info that of such objects.
void expect_mask_objects(DatasetInfo& info);

// An object for each number in the sample's mask of instances, if it has one, and for each other connected area of a
// class. Throws InputError.
Annotations read_mask_objects(const Sample& sample, const EncodedImage& image, std::shared_ptr<const MaskLegend> legend,
                              const Input& input);

}  // namespace augmill
