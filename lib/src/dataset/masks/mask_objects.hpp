#pragma once

#include "dataset/dataset.hpp"

// Masks as objects, for a format that holds nothing else: one for each connected area of a value but 0.

namespace augmill {

// Makes the dataset's info that of such objects.
void expect_mask_objects(Dataset& dataset);

// Throws InputError.
Annotations read_mask_objects(const Sample& sample, const EncodedImage& image, const DatasetInfo& info,
                              const Input& input);

}  // namespace augmill
