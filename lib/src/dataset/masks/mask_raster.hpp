#pragma once

#include "annotation/mask.hpp"
#include "codec/raster.hpp"

namespace augmill {

// The same labels, as a PNG holds them. Throws InputError unless they are whole numbers from 0 to 65535.
Mask mask_of(Raster raster);

}  // namespace augmill
