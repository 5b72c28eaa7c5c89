#pragma once

#include "dataset/formats.hpp"

// Images without labels.

namespace augmill {

Dataset open_plain(const ReadRequest& request);

inline constexpr DatasetFormat plain_format{.name = "none", .open = open_plain};

}  // namespace augmill
