#pragma once

#include <cstddef>
#include <cstdint>

// PNG's row filters. Rows need `png_row_slack` bytes after them.

namespace augmill::kernels {

inline constexpr std::size_t png_row_slack = 64;

enum class PngFilter : std::uint8_t { none, sub, up, average, paeth };

// From RGBX to 1 or 3 bytes a pixel.
void pack_pixels(const std::uint8_t* pixels, int width, int channels, std::uint8_t* out);

// Applies `up` or `paeth`. Both rows have `pixel_bytes` zeros before them.
void filter_png_row(PngFilter filter, const std::uint8_t* row, const std::uint8_t* above, std::size_t bytes,
                    int pixel_bytes, std::uint8_t* out);

// From filtered samples of 8 bits, in 1 to 4 channels, to RGBX with any alpha in the X. `above` is RGBX too.
void unfilter_png_row(PngFilter filter, const std::uint8_t* filtered, int channels, const std::uint8_t* above,
                      int width, std::uint8_t* out);

}  // namespace augmill::kernels
