#pragma once

#include <cstdint>
#include <span>

// The two passes of a resize or a blur, in 16-bit fixed point. Each tap rounds, so these suit short kernels only.
// Widths are in pixels, and every row needs PixelBuffer::slack bytes after it.

namespace augmill::kernels {

// Down the columns: the sum of pixel * weight / 256. Weights that sum to 2^15 leave 7 bits of fraction.
void blend_rows(std::span<const std::uint8_t* const> rows, const std::int16_t* weights, int width, std::int16_t* out);

// Along a row with 7 bits of fraction, with weights that sum to 2^15. Output pixel i starts at input pixel i.
void filter_row(const std::int16_t* row, std::span<const std::int16_t> weights, int width, std::uint8_t* out);

// A resampled row's weights are stored for this many pixels at a time: for each pair of taps, those of the even pixels
// and then those of the odd.
inline constexpr std::size_t resample_group = 8;
constexpr std::size_t resample_weight_at(std::size_t x, std::size_t tap, std::size_t pairs) {
  const std::size_t place = x % 2 * (resample_group / 2) + x % resample_group / 2;
  return 8 * ((x / resample_group * pairs + tap / 2) * resample_group + place) + tap % 2 * 4;
}

// Along a row with 6 bits of fraction. Output pixel i starts at `first[i]`, and has `2 * pairs` weights that sum to
// 2^14, each repeated for the four channels. `first` is of whole groups.
void resample_row(const std::int16_t* row, std::span<const int> first, const std::int16_t* weights, int pairs,
                  std::uint8_t* out);

}  // namespace augmill::kernels
