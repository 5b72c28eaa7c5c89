#pragma once

#include <cstdint>

// Between sRGB and CIELAB under D65, a byte a channel: L * 255 / 100, a + 128 and b + 128. The bytes are those of
// cv::cvtColor, which is slower, and takes a tenth of a second to build its tables.

namespace augmill::kernels {

void rgb_to_lab(const std::uint8_t* in, int width, std::uint8_t* out);
void lab_to_rgb(const std::uint8_t* in, int width, std::uint8_t* out);

}  // namespace augmill::kernels
