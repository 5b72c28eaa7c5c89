#include "cpu/stage_runner.hpp"

#include "cpu/execute.hpp"

namespace augmill {

ImageView StageRunner::run(std::span<const Stage> stages, ImageView input, StageStats& stats) {
  for (const Stage& stage : stages) {
    const Stopwatch stopwatch{stats, kind_of(stage)};
    input = {execute(stage, input.pixels, input.channels, spare_),
             shape_after(stage, {input.pixels.size, input.channels}).channels};
    if (!std::holds_alternative<Crop>(stage)) std::swap(current_, spare_);
  }
  return input;
}

void StageRunner::trim() {
  for (PixelBuffer* buffer : {&current_, &spare_, &kept_}) buffer->trim();
}

}  // namespace augmill
