#pragma once

#include "augmill/options.hpp"
#include "image/pixels.hpp"

// Between RGBX and the other layouts that files hold. All work in place.

namespace augmill {

// Each row starts with one byte for each of its pixels.
void spread_gray(Pixels pixels);

// The fourth byte is alpha, not premultiplied. `flatten` does what `flattened` does to planes.
void flatten(Pixels pixels, Alpha rule);
bool is_opaque(Pixels pixels);

// The four bytes are CMYK as Adobe stores it: 255 is no ink.
void inks_to_rgb(Pixels pixels);

// JPEG's luma, in all three channels.
void reduce_to_luma(Pixels pixels);

}  // namespace augmill
