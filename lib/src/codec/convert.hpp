#pragma once

#include <cstdint>

#include "image/pixels.hpp"

// Between RGBX and the other layouts that files hold. All but the last work in place.

namespace augmill {

// Each row starts with one byte for each of its pixels.
void spread_gray(Pixels pixels);

// The fourth byte is alpha, not premultiplied.
void lay_on_white(Pixels pixels);
bool is_opaque(Pixels pixels);

// The four bytes are CMYK as Adobe stores it: 255 is no ink.
void inks_to_rgb(Pixels pixels);

// JPEG's luma, in all three channels.
void reduce_to_luma(Pixels pixels);

// Writes row `y` with `channels` bytes a pixel.
void pack_row(Pixels pixels, int y, int channels, std::uint8_t* packed);

}  // namespace augmill
