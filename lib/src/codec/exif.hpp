#pragma once

#include <optional>

#include "util/bytes.hpp"

namespace augmill {

// The main picture's orientation, 1 to 8, from an EXIF block with or without its "Exif" prefix. Nothing if the tag is
// missing, out of range or out of reach: damaged metadata never fails a picture.
std::optional<int> exif_orientation(ByteView exif);

}  // namespace augmill
