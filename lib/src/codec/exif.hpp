#pragma once

#include <optional>

#include "util/bytes.hpp"

namespace augmill {

// The main image's orientation, 1 to 8, from an EXIF block with or without its "Exif" prefix. Nothing if the tag is
// missing, out of range or out of reach: damaged metadata never fails an image.
std::optional<int> exif_orientation(ByteView exif);

}  // namespace augmill
