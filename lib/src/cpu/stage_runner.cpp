#include "cpu/stage_runner.hpp"

#include "cpu/execute.hpp"

namespace augmill {

Picture StageRunner::run(std::span<const Stage> stages, Picture input, Tally& tally) {
  for (const Stage& stage : stages) {
    const Stopwatch stopwatch{tally, kind_of(stage)};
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
