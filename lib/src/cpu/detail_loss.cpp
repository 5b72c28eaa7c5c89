#include <algorithm>
#include <cmath>
#include <cstring>

#include "cpu/effects.hpp"

namespace augmill::cpu {

void apply_effect(const ResolutionLoss& effect, const Canvas& canvas) {
  PixelBuffer memory;
  const Pixels small = memory.reshape(effect.size);
  resample({to_box(whole(canvas.in.size)), small.size, effect.down, effect.antialias}, canvas.in, small);
  resample({to_box(whole(small.size)), canvas.out.size, effect.up, false}, small, canvas.out);
}

void apply_effect(const Scatter& effect, const Canvas& canvas) {
  // Equally likely offsets, so that a pixel costs one draw and no rounding.
  constexpr std::size_t choices = 4096;
  std::array<int, choices> offsets{};
  for (std::size_t i = 0; i < choices; ++i)
    offsets[i] = static_cast<int>(std::lround(effect.reach * ((2 * static_cast<double>(i) + 1) / choices - 1)));

  const auto [width, height] = canvas.in.size;
  for (int y = 0; y < height; ++y) {
    const RandomKey row = effect.key.with(y);
    for (int x = 0; x < width; ++x) {
      const std::uint64_t bits = row.with(x).bits();
      const int from_x = std::clamp(x + offsets[bits % choices], 0, width - 1);
      const int from_y = std::clamp(y + offsets[bits / choices % choices], 0, height - 1);
      std::memcpy(canvas.out.at(x, y), canvas.in.at(from_x, from_y), 4);
    }
  }
}

}  // namespace augmill::cpu
