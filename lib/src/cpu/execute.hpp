#pragma once

#include "image/image.hpp"
#include "plan/plan.hpp"

namespace augmill {

// `fast` allows the fixed-point warp and HSV shift, which may be one level from the others.
enum class Precision : std::uint8_t { exact, fast };

// Runs one stage on an image of `channels`, which is a view of some PixelBuffer other than `output`, and is left as it
// is. The result is a view of `output`, or of `input` after a Crop.
Pixels execute(const Stage& stage, Pixels input, int channels, PixelBuffer& output,
               Precision precision = Precision::exact);

// Runs one stage on a deep image. Throws InputError unless `can_run` allows it.
Planes execute(const Stage& stage, Planes image);

}  // namespace augmill
