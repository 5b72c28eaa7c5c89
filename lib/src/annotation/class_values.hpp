#pragma once

#include "annotation/annotations.hpp"

// How the samples of a mask stand for the classes of its legend, which the annotations hold.

namespace augmill {

// Whether 255 is the one class of the legend. Beside 1, it marks what is to be ignored.
bool is_binary(const Mask& mask, const Annotations& annotations);

// Throws InputError if the palette shows a value in the colour of another class: then either may be meant.
void check_palette(const Mask& mask, const Annotations& annotations);

// The first mask with the values of the legend, in place of listed colours and of a binary mask's 255.
// It is for reading values, not for showing.
Mask class_values(const Annotations& annotations);

}  // namespace augmill
