#pragma once

#include <span>

#include "device/renderer.hpp"
#include "image/pixels.hpp"
#include "plan/plan.hpp"

namespace augmill {

struct Picture {
  Pixels pixels;
  int channels = 3;
};

// Runs stages back and forth between two buffers.
class StageRunner {
 public:
  // The input is left as it is. The result lasts until the next call, and no longer than the input.
  Picture run(std::span<const Stage> stages, Picture input, Tally& tally);

  // Makes the last result last until the next call of `keep`.
  void keep() { std::swap(current_, kept_); }

  void trim();

 private:
  PixelBuffer current_, spare_, kept_;
};

}  // namespace augmill
