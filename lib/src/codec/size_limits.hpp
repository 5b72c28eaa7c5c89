#pragma once

#include "augmill/options.hpp"
#include "image/pixels.hpp"

// How wide or tall an image may be in each format. Both functions throw InputError.

namespace augmill {

inline constexpr int max_png_side = 1'000'000;  // libpng's own default.

void require_sides_within(int limit, Size size, const char* format);

// Also that the format holds such samples. Needs no pixels, so an image can be refused before it is made.
void require_writable(Shape shape, OutputFormat format);

}  // namespace augmill
