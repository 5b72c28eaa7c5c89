#include "cpu/stage_runner.hpp"

#include <utility>

#include "cpu/stages.hpp"

namespace augmill {

ImageView StageRunner::run(std::span<const Stage> stages, ImageView input, StageStats& stats, Precision precision,
                           bool disposable) {
  for (const Stage& stage : stages) {
    const Stopwatch stopwatch{stats, kind_of(stage)};
    const int channels =
        std::exchange(input.channels, shape_after(stage, {input.pixels.size, input.channels}).channels);
    // In place, half as much memory passes through the cache.
    if (const auto* recolor = std::get_if<Recolor>(&stage);
        recolor != nullptr && disposable && input.pixels.contiguous()) {
      cpu::recolor(recolor->maps, input.pixels, input.pixels, precision);
      continue;
    }
    input.pixels = execute(stage, input.pixels, channels, spare_, precision);
    if (std::holds_alternative<Crop>(stage)) continue;
    std::swap(current_, spare_);
    disposable = true;
  }
  return input;
}

void StageRunner::trim() {
  for (PixelBuffer* buffer : {&current_, &spare_, &kept_}) buffer->trim();
}

}  // namespace augmill
