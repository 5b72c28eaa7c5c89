#include <cstring>

#include "cpu/effects.hpp"
#include "cpu/pixel_draws.hpp"

namespace augmill::cpu {

void apply_effect(const ResolutionLoss& effect, const Canvas& canvas) {
  PixelBuffer memory;
  const Pixels small = memory.reshape(effect.size);
  resample({to_box(whole(canvas.in.size)), small.size, effect.down, effect.antialias}, canvas.in, small);
  resample({to_box(whole(small.size)), canvas.out.size, effect.up, false}, small, canvas.out);
}

void apply_effect(const Scatter& effect, const Canvas& canvas) {
  for_each_scattered(effect, canvas.in.size, [&](int x, int y, int from_x, int from_y) {
    std::memcpy(canvas.out.at(x, y), canvas.in.at(from_x, from_y), 4);
  });
}

}  // namespace augmill::cpu
