#pragma once

#include "dataset/formats.hpp"

// Images without labels.

namespace augmill {

Dataset open_plain(const ReadRequest& request);
std::unique_ptr<Writer> make_plain_writer(const WriteRequest& request);

inline constexpr DatasetFormat plain_format{.name = "none", .open = open_plain, .make_writer = make_plain_writer};

}  // namespace augmill
