#pragma once

#include "operator.hpp"

namespace cann_double {

struct Limits {
  std::int64_t least_width, least_height, most_width, most_height;
};

// A picture, as DVPP takes it.
struct Image {
  std::uint8_t* bytes;
  int width, height, channels;

  Image(const View& view, Limits limits) : bytes(view.bytes) {
    require(view.type == uint8 && view.dims.size() == 4 && view.dims[0] == 1, "it is one 8-bit picture");
    height = static_cast<int>(view.dims[1]);
    width = static_cast<int>(view.dims[2]);
    channels = static_cast<int>(view.dims[3]);
    require(channels == 1 || channels == 3, "it has 1 or 3 channels");
    require(width >= limits.least_width && width <= limits.most_width, "the width is within the operator's limits");
    require(height >= limits.least_height && height <= limits.most_height,
            "the height is within the operator's limits");
  }

  [[nodiscard]] std::uint8_t* at(int x, int y) const { return bytes + (std::int64_t{y} * width + x) * channels; }
};

}  // namespace cann_double
